async function until(isSo) {
  while (!isSo()) await new Promise((resolve) => setTimeout(resolve, 30));
}

/** Waits for an element that shows some text. With `text`, it must show that. */
export async function waitForText({ selector, text }) {
  const shown = () => document.querySelector(selector)?.innerText ?? "";
  await until(() => shown() !== "" && shown().includes(text));
}

export async function waitFor({ selector }) {
  await until(() => document.querySelector(selector));
}

export async function textOf({ selector }) {
  return document.querySelector(selector).innerText;
}

export async function textsOf({ selector }) {
  return [...document.querySelectorAll(selector)].map((element) => element.innerText);
}

export async function unfoldAround({ selector }) {
  document.querySelector(selector).closest("details")?.setAttribute("open", "");
}

export async function follow({ link }) {
  const followed = new Promise((resolve) => addEventListener("hashchange", resolve));
  location.hash = link;
  await followed;
}

/** The page reads a folder, or a config.json, before it acts on the files that it was given. */
export async function settle() {
  await new Promise((resolve) => setTimeout(resolve, 250));
}

export async function isOnScreen({ selector }) {
  const { right, top, bottom } = document.querySelector(selector).getBoundingClientRect();
  return right <= innerWidth && top >= 0 && bottom <= innerHeight + 1;
}
