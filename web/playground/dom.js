/** Finds, makes and fills elements. Strings always become text, never markup. */

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/** @type {(tag: string, properties?: object, ...children: (Node | string)[]) => any} */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(label: string, onclick: () => unknown, properties?: object) => HTMLButtonElement} */
export const button = (label, onclick, properties) => make("button", { type: "button", onclick, ...properties }, label);

/** @type {(name: string, remove: () => unknown, ...content: Node[]) => HTMLElement} */
export const chip = (name, remove, ...content) =>
  make("li", {}, ...content, button("×", remove, { ariaLabel: `Remove ${name}` }));

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * A field is written only when the state has something new for it, so that what is being typed stays.
 * @type {(field: HTMLInputElement, value: string) => void}
 */
export function show(field, value) {
  if (shown.get(field) !== value && field.value !== value) field.value = value;
  shown.set(field, value);
}

/** @type {(select: HTMLSelectElement, chosen: string, options: string[][]) => void} */
export function fill(select, chosen, options) {
  const wanted = options.map(([value, text = value]) => new Option(text, value));
  // Replacing the options would close a list that is open.
  if (wanted.map(({ text }) => text).join("") !== select.textContent) select.replaceChildren(...wanted);
  select.value = chosen;
}

/** An input that kept its files would send no event when the same ones are chosen again. @param {HTMLInputElement} input */
export function taken(input) {
  const files = [...(input.files ?? [])];
  input.value = "";
  return files;
}

/** @type {(content: BlobPart, name: string) => void} */
export function download(content, name) {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(source: HTMLElement, text: string) => Promise<void>} */
export async function copy(source, text) {
  try {
    await navigator.clipboard.writeText(text);
    source.textContent = "Copied";
  } catch {
    source.textContent = "Not allowed";
  }
  setTimeout(() => source.replaceChildren("Copy"), 1500);
}

/** Changes the page, and keeps the field that has the focus where it is on the screen. @param {() => void} change */
export function steadily(change) {
  const field = document.activeElement?.closest("input, select, textarea");
  const before = field?.getBoundingClientRect().top ?? -1;
  change();
  if (field?.isConnected && before >= 0 && before < innerHeight) {
    scrollBy(0, Math.round(field.getBoundingClientRect().top - before));
  }
}
