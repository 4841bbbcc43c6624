/** Giving each file that is dropped or chosen its right use, or saying that it has none. */

import { OWN_MODEL } from "./choice.js";
import { DEMOS } from "./demos.js";
import { state, update } from "./state.js";

const RUNTIMES = {
  TFLite: /\.(tflite|task)\b/i,
  TFJS: /\.json\b/i,
  Remote: /\/v2\/models\//,
  ONNX: /^hf:|\.(onnx|ort)\b/i,
};

/** @type {(fields: Record<string, string>, name: string) => void} `name` is that of a file, or an address. */
export function chooseOwnModel(fields, name) {
  fields.model = OWN_MODEL;
  const runtime = Object.entries(RUNTIMES).find(([, pattern]) => pattern.test(name))?.[0];
  if (runtime) fields.runtime = runtime;
}

/** @type {(file: File) => string | undefined} An option of `load`, or a group of demos. */
function useOf({ name, type }) {
  if (/\.(tflite|task|onnx|ort)$/i.test(name)) return "model";
  if (/^(model|config|.*_config)\.json$/i.test(name)) return undefined;
  if (/(vocab|tokenizer).*\.(txt|json)$|^vocab$/i.test(name)) return "vocab";
  if (/\.(txt|json|csv|ya?ml|pbtxt|names)$/i.test(name)) return "labels";
  if (type.startsWith("image/")) return "Pictures";
  return /^(audio|video)\//.test(type) ? "Sound" : undefined;
}

/** @param {File} file */
export function upload(file) {
  update(() => takeInput(file));
}

/** @param {File} file */
function takeInput(file) {
  const { group } = DEMOS[state.demo];
  state.uploads[group] = { name: file.name, url: URL.createObjectURL(file), file };
  state.isLive = false;
}

/** @param {File[]} dropped */
export function takeFiles(dropped) {
  update((setup) => {
    const { group } = DEMOS[state.demo];
    // The files of an earlier model say nothing about a new one.
    const hadModel = setup.files.model || setup.fields.address;
    if (hadModel && dropped.some((file) => useOf(file) === "model")) {
      setup.files = {};
      for (const name of ["address", "ownLabels", "options"]) delete setup.fields[name];
    }
    for (const file of dropped) {
      const use = useOf(file);
      if (use === group) {
        takeInput(file);
      } else if (use === "Pictures" || use === "Sound") {
        state.notice += `${file.name} was not used. Choose a task under ${use} for it. `;
      } else if (use) {
        setup.files[use] = file;
      } else {
        state.notice += `${file.name} was not used. This page takes pictures, sounds, and .tflite, .task or .onnx models with their labels and vocabulary. Give a folder or a TFJS model by its address. `;
      }
    }
    if (!dropped.some((file) => Object.values(setup.files).includes(file))) return;
    if (setup.files.model || setup.fields.address) chooseOwnModel(setup.fields, setup.files.model?.name ?? "");
    else state.notice += "That file is for a model of your own. Drop the model too.";
  });
}
