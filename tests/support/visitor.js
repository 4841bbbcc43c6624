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

export async function unfold({ selector }) {
  document.querySelector(selector).open = true;
}

export async function isOnScreen({ selector }) {
  const { right, top, bottom } = document.querySelector(selector).getBoundingClientRect();
  return right <= innerWidth && top >= 0 && bottom <= innerHeight + 1;
}
