/** The controls. Their events change the state, and they show only what the state says. */

import { listModels } from "../tasklib.mjs";
import { entryOf, modelOf, SIZES } from "./choice.js";
import { DEMOS, PHOTOS } from "./demos.js";
import { byId, make } from "./dom.js";
import { chooseOwnModel, takeFiles, upload } from "./files.js";
import { sampleOf, setup, state, update } from "./state.js";

const choices = byId("choices");
const texts = byId("texts");
const SHOWN_MEGABYTES = 10;

/** @param {import("../tasklib.mjs").Entry} entry */
const sizeOf = ({ name }) => (SIZES[name] >= SHOWN_MEGABYTES ? `${SIZES[name]} MB` : "");

export function watchForm() {
  for (const [group, demos] of Map.groupBy(Object.entries(DEMOS), ([, demo]) => demo.group)) {
    const labels = demos.map(([value, demo]) => {
      const label = make("label", {}, make("input", { type: "radio", name: "task", value }), demo.title);
      label.dataset.size = sizeOf(entryOf(demo));
      return label;
    });
    byId("tasks").append(make("fieldset", {}, make("legend", {}, group), ...labels));
  }
  for (const [value, alt] of Object.entries(PHOTOS)) {
    const onclick = () =>
      update(({ fields }) => {
        fields.sample = value;
        state.uploads.Pictures = undefined;
        state.isLive = false;
      });
    byId("samples").append(
      make("button", { type: "button", value, onclick }, make("img", { src: sampleOf(value).url, alt })),
    );
  }
  choices.onchange = (/** @type {any} */ { target }) => onChoice(target);
  texts.oninput = (/** @type {any} */ { target }) =>
    update(({ fields }) => (fields[target.name] = target.value), { isTyping: true });
  for (const form of document.forms) form.addEventListener("submit", (event) => event.preventDefault());
  texts.onsubmit = () => update(() => state.attempt++);
  byId("upload").onchange = (/** @type {any} */ { target }) => taken(target).forEach(upload);
  byId("live").onclick = () => update(() => (state.isLive = !state.isLive));
  byId("sample-sound").onclick = () =>
    update(() => {
      state.uploads.Sound = undefined;
      state.isLive = false;
    });
  document.ondragover = (event) => event.preventDefault(); // This allows the drop.
  document.ondrop = (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    takeFiles([...event.dataTransfer.files]);
  };
}

/** An input that kept its files would send no event when the same ones are chosen again. @param {HTMLInputElement} input */
function taken(input) {
  const files = [...(input.files ?? [])];
  input.value = "";
  return files;
}

/** @param {HTMLInputElement} control */
function onChoice(control) {
  const { name, value } = control;
  if (name === "files") return takeFiles(taken(control));
  if (name === "task") return update(() => (state.demo = value));
  update((setup) => {
    setup.fields[name] = value;
    state.agreed.push(value, value.trim()); // The visitor has typed it.
    if (name === "address" && value) {
      if (setup.files.model) setup.files = {};
      chooseOwnModel(setup.fields, value);
    }
  });
}

/** @param {import("./choice.js").Choice} choice */
export function showForm(choice) {
  showModel(choice);
  showInputs(choice);
  byId("notice").textContent = state.notice;
  byId("notice").hidden = !state.notice;
  if (state.notice) byId("notice").scrollIntoView({ block: "nearest" });
}

/** @param {import("./choice.js").Choice} choice */
function showModel({ demo, entry, backend, isOwn }) {
  const { fields, files } = setup();
  const all = listModels({ task: demo.task });
  const models = [...Map.groupBy(all, modelOf)];
  const runtimes = all.filter((other) => modelOf(other) === modelOf(entry)).map(({ runtime }) => runtime);
  choices.task.value = state.demo;
  fill(
    choices.model,
    modelOf(entry),
    models.map(([name, [first]]) => [name, [name, sizeOf(first)].filter(Boolean).join(", ")]),
  );
  fill(
    choices.runtime,
    entry.runtime,
    runtimes.map((name) => [name, name]),
  );
  fill(
    choices.backend,
    backend,
    ["", ...entry.backends].map((name) => [name, name || "automatic"]),
  );
  byId("description").textContent =
    `${entry.description}.${SIZES[entry.name] ? ` About ${SIZES[entry.name]} MB.` : ""}`;
  for (const name of ["address", "options"]) show(choices[name], fields[name] ?? "");
  if (isOwn || fields.options || Object.keys(files).length) byId("own").open = true;
  byId("files").replaceChildren(
    ...Object.entries(files).map(([use, { name }]) => {
      const remove = removeButton(name, () => delete setup().files[use]);
      return make("li", {}, make("span", {}, `${name} (${isOwn ? use : "not in use"})`), remove);
    }),
  );
}

/** @param {import("./choice.js").Choice} choice */
function showInputs({ demo, texts: typed, media, isLive, examples }) {
  const isSound = demo.group === "Sound";
  byId("media").hidden = !media;
  byId("samples").hidden = isSound;
  byId("sample-sound").hidden = !isSound;
  byId("sample-sound").ariaPressed = String(!isLive && !media?.file);
  byId("upload").accept = isSound ? "audio/*,video/*" : "image/*";
  byId("live").textContent = isSound ? "Microphone" : "Webcam";
  byId("live").ariaPressed = String(isLive);
  for (const button of byId("samples").children) {
    button.ariaPressed = String(!isLive && media?.url === sampleOf(button.value).url);
  }
  const [player, url] = [byId("player"), isSound && !isLive ? media?.url : undefined];
  player.hidden = !url;
  if (!url) player.pause();
  else if (player.getAttribute("src") !== url) player.src = url;

  texts.hidden = Boolean(media);
  for (const field of texts.querySelectorAll("[name]")) {
    field.parentElement.hidden = !(field.name in typed);
    show(field, typed[field.name] ?? "");
  }
  byId("teaching").hidden = demo.index !== "teach";
  byId("examples").replaceChildren(
    ...examples.map((example) => {
      const remove = removeButton(example.label, () => (state.examples = examples.filter((it) => it !== example)));
      return make("li", {}, make("img", { src: example.url, alt: "" }), make("span", {}, example.label), remove);
    }),
  );
}

/** @type {(name: string, change: () => unknown) => HTMLElement} */
const removeButton = (name, change) =>
  make("button", { type: "button", ariaLabel: `Remove ${name}`, onclick: () => update(change) }, "×");

/** Setting the same value again would move the caret. @type {(field: HTMLInputElement, value: string) => void} */
function show(field, value) {
  if (field.value !== value) field.value = value;
}

/** @type {(select: HTMLSelectElement, chosen: string, options: string[][]) => void} */
function fill(select, chosen, options) {
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value, false, value === chosen)));
}
