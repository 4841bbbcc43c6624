/** The form for the model and its options. Its events change the state, and it shows only what the state says. */

import { CATALOG, modelsOf, OWN_MODEL, sizeOf } from "./catalog.js";
import { currentChoice, HIDINGS } from "./choice.js";
import { makeControl, showControl, textOf } from "./controls.js";
import { byId, chip, fill, make, show } from "./dom.js";
import { rolesOf } from "./model-files.js";
import { giveAddress, removeFile } from "./own-model.js";
import { chooseModel, setup, state, update } from "./state.js";

/** @import {Choice} from "./choice.js" */

const form = byId("settings");
const ROLES = { model: "model", labels: "labels", vocab: "vocabulary", beside: "in its folder" };
let shownControls = "";

export function watchSettings() {
  form.oninput = (/** @type {any} */ { target }) => target.type === "range" && onChange(target);
  form.onchange = (/** @type {any} */ { target }) => target.type !== "file" && onChange(target);
  byId("reset-options").onclick = () => update(({ model }) => (model.options = {}));
}

/** @param {HTMLInputElement} field */
function onChange(field) {
  const { name, type } = field;
  const text = textOf(field);
  // Arrow keys change a closed list at each step, and a model that is only passed should not download.
  const isTyping = type === "range" || type === "select-one";
  update(
    ({ fields, model }) => {
      state.notices = [];
      if (name === "model") switchTo(text);
      else if (name === "address") giveAddress(text);
      else if (name === "hide") fields.hide = text;
      else model.options[name] = text;
    },
    { isTyping },
  );
}

/** A demo's first model has no name until it is left. Call this inside `update`. @param {string} name */
export function switchTo(name) {
  setup().model.name = currentChoice().name;
  chooseModel(name);
}

/** @param {Choice} choice */
export function showSettings(choice) {
  showModel(choice);
  showOwnModel(choice);
  showOptions(choice);
}

/** @param {Choice} choice */
function showModel({ demo, name, isOwn, entries, entry, loadOptions: { runtime = "", backend = "" } }) {
  const models = [...modelsOf(demo)].map(([name, entries]) => [
    name,
    name === OWN_MODEL ? "Your own model" : [name, sizeOf(entries)].filter(Boolean).join(", "),
  ]);
  fill(form.model, name, models);
  fill(form.runtime, runtime, [["", "automatic"], ...entries.map((it) => [it.runtime])]);
  fill(form.backend, backend, [["", "automatic"], ...entry.backends.map((it) => [it])]);
  const about = `${entry.description.replaceAll("`", "")}. About ${CATALOG.entries[entry.name]?.megabytes} MB.`;
  byId("description").textContent = isOwn ? "" : about;
}

/** @param {Choice} choice */
function showOwnModel({ isOwn }) {
  const { address, files } = setup().model;
  byId("own").hidden = !isOwn;
  show(form.address, address);
  const chips = [...rolesOf(files)].map(([file, role]) => {
    const isIdle = (address && role === "beside") || (role === "labels" && setup().model.options.labels?.trim());
    const text = make("span", {}, `${file.name} (${isIdle ? "not in use" : ROLES[role]})`);
    return chip(file.name, () => update(() => removeFile(file)), text);
  });
  byId("files").replaceChildren(...chips);
}

/** @param {Choice} choice */
function showOptions({ controls, canHide, drawOptions }) {
  const { options } = setup().model;
  const key = JSON.stringify(controls);
  if (key !== shownControls) {
    byId("main-options").replaceChildren(...controls.filter(({ isMain }) => isMain).map(makeControl));
    byId("other-options").replaceChildren(...controls.filter(({ isMain }) => !isMain).map(makeControl));
    shownControls = key;
  }
  for (const control of controls) showControl(control, form.elements[control.name], options[control.name]);
  form.hide.parentElement.hidden = !canHide;
  fill(form.hide, drawOptions.hide ?? "", [["", "Draw boxes"], ...Object.entries(HIDINGS)]);
  byId("reset-options").hidden = !Object.values(options).some(Boolean);
}

/** Unfolds the options that a message asks for. @param {string[]} names */
export function reveal(names) {
  if (names.some((name) => byId("more").contains(form.elements[name] ?? null))) byId("more").open = true;
}
