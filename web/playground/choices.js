/** The form that chooses a task, a model, a runtime and a backend from the registry. */

import { InputError, listModels } from "../tasklib.mjs";
import { byId, make } from "./dom.js";
import { OPENINGS } from "./samples.js";

/** @typedef {{entry: import("../tasklib.mjs").Entry, options: Record<string, any>}} Choice */

const OWN = "CustomModel";
const form = byId("choices");
/** @type {Record<string, File>} By the option that each is for. */
let files = {};

/** @param {{name: string}} entry */
const modelOf = ({ name }) => name.split(".")[1];

/** @type {(select: HTMLSelectElement, values: string[], wanted?: string) => string} */
function offer(select, values, wanted = select.value) {
  select.replaceChildren(...[...new Set(values)].map((value) => new Option(value, value, false, value === wanted)));
  return select.value;
}

/** @type {(model?: string, runtime?: string) => Choice["entry"]} */
function narrow(model, runtime) {
  const all = listModels({ task: form.task.value });
  model = offer(form.model, all.map(modelOf), model);
  const entries = all.filter((entry) => modelOf(entry) === model);
  offer(
    form.runtime,
    entries.map((entry) => entry.runtime),
    runtime,
  );
  const entry = entries[form.runtime.selectedIndex];
  offer(form.backend, ["automatic", ...entry.backends]);
  byId("description").textContent = entry.description;
  if (model === OWN) byId("own").open = true;
  return entry;
}

const SIGNS = { TFLite: /\.tflite\b/i, TFJS: /\.json\b/i, Remote: /\/v2\/models\//, ONNX: /^hf:|\.(onnx|ort)\b/i };

/** @param {string} name */
const narrowToOwn = (name) => narrow(OWN, Object.entries(SIGNS).find(([, sign]) => sign.test(name))?.[0]);

/** @param {Iterable<File>} dropped */
export function takeModelFiles(dropped) {
  for (const file of dropped) {
    files[/vocab|tokenizer/i.test(file.name) ? "vocab" : /\.(txt|json)$/i.test(file.name) ? "labels" : "model"] = file;
  }
  byId("dropped").textContent = Object.values(files)
    .map(({ name }) => name)
    .join(", ");
  form.address.value = "";
  narrowToOwn(files.model?.name ?? "");
}

/** @param {(changed: string) => void} onChange gets the name of the field */
export function watchChoices(onChange) {
  for (const [value, { title }] of Object.entries(OPENINGS)) {
    const radio = make("input", { type: "radio", name: "task", value, checked: !byId("tasks").elements.length });
    byId("tasks").append(make("label", {}, radio, title));
  }
  narrow(OPENINGS[form.task.value].model);
  form.onsubmit = () => false;
  form.onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    if (target.name === "task") {
      form.options.value = "";
      narrow(OPENINGS[target.value].model ?? "", "");
    }
    if (target.name === "files") takeModelFiles(target.files ?? []);
    if (target.name === "address") {
      files = {};
      narrowToOwn(target.value);
    }
    onChange(target.name);
  };
}

export const chosenTask = () => /** @type {string} */ (form.task.value);

/** @returns {Choice} */
export function choice() {
  const entry = narrow();
  const own = modelOf(entry) === OWN ? { model: form.address.value.trim(), ...files } : undefined;
  if (own && !own.model) throw new InputError("Drop a model's file on this page, or give its address.");
  const backend = form.backend.selectedIndex ? { backend: form.backend.value } : {};
  try {
    return { entry, options: { ...own, ...backend, ...JSON.parse(form.options.value || "{}") } };
  } catch {
    throw new InputError('The options must be JSON, such as {"maxResults": 3}.');
  }
}
