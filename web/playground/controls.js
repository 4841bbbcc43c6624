/** Makes the slider, checkbox, list or field for an option, and shows its value. */

import { fill, make, show } from "./dom.js";

/** @import {Control} from "./options.js" */

/** @type {Record<string, {min: number, max: number, step: number}>} */
const RANGES = { fraction: { min: 0, max: 1, step: 0.01 }, count: { min: 1, max: 50, step: 1 } };

/** @param {Control} control */
const isSlider = ({ kind, isMain }) => kind === "fraction" || (kind === "count" && isMain);

/** @type {(control: Control) => HTMLElement} */
export function makeControl(control) {
  const { name, title, kind, meaning, choices, isMain, isKnown } = control;
  const label = make("label", { title: meaning.replaceAll("`", "") }, make("span", {}, title));
  if (isSlider(control)) {
    label.className = "slider";
    label.append(make("span", { className: "value" }), make("input", { type: "range", name, ...RANGES[kind] }));
  } else if (kind === "switch" && isMain) {
    label.className = "switch";
    label.prepend(make("input", { type: "checkbox", name }));
  } else if (kind === "switch" || choices) {
    const select = label.appendChild(make("select", { name }));
    const values = choices?.map((choice) => [String(choice)]) ?? Object.entries({ true: "yes", false: "no" });
    fill(select, "", isKnown && choices ? values : [["", "automatic"], ...values]);
  } else {
    const placeholder = kind === "names" ? "With commas between them" : "";
    label.append(make("input", { name, placeholder, spellcheck: false, autocapitalize: "off" }));
  }
  return label;
}

/** @type {(control: Control, field: HTMLInputElement, set?: string) => void} */
export function showControl({ kind, choices, usual, isKnown }, field, set) {
  if (field.type === "checkbox") {
    field.checked = (set || String(usual)) === "true";
  } else if (field.type === "range") {
    const value = set || String(usual ?? field.max);
    const text = kind === "fraction" ? `${Math.round(100 * Number(value))}%` : value;
    field.value = value;
    field.ariaValueText = set || isKnown ? text : "automatic";
    field.previousElementSibling?.replaceChildren(field.ariaValueText);
  } else {
    show(field, set || (isKnown && choices ? String(usual) : ""));
  }
}

/** @param {HTMLInputElement} field */
export const textOf = (field) => (field.type === "checkbox" ? String(field.checked) : field.value);
