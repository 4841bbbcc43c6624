/** Giving the page a model of one's own, and taking it away. Call these inside `update`. */

import { OWN_MODEL } from "./catalog.js";
import { isNetwork, rolesOf } from "./model-files.js";
import { chooseModel, newModel, setup, state } from "./state.js";

/** @import {ModelSetup} from "./state.js" */

/** @param {{name: string}[]} things */
export const listed = (things) => new Intl.ListFormat("en-GB").format(things.map(({ name }) => name));

/** @param {ModelSetup} model */
const nameOf = ({ address, files }) => address || files.find(isNetwork)?.name;

/**
 * What was given while there was no model is meant for the first that comes. What was given for one stays behind.
 * @type {(isNewModel: boolean, coming?: File[]) => ModelSetup}
 */
function ownModel(isNewModel, coming = []) {
  const { model } = setup();
  const isOwn = model.name === OWN_MODEL;
  if (isOwn && !(isNewModel && nameOf(model))) return model;
  const left = [...rolesOf(model.files)]
    .filter(([{ name }, role]) => ["labels", "vocab"].includes(role) && !coming.some((file) => file.name === name))
    .map(([file]) => file);
  const things = isOwn && Object.values(model.options).some(Boolean) ? [...left, { name: "the options" }] : left;
  if (things.length) state.notices.push(`Left behind with ${nameOf(model)}: ${listed(things)}.`);
  chooseModel(newModel(OWN_MODEL));
  return setup().model;
}

/** @param {File[]} files */
export function giveFiles(files) {
  const model = ownModel(files.some(isNetwork), files);
  const [old, added] = [rolesOf(model.files), [...rolesOf(files).values()]];
  /** @param {File} file */
  const isReplaced = (file) =>
    files.some(({ name }) => name === file.name) ||
    added.some((role) => role === old.get(file) && (role === "labels" || role === "vocab"));
  model.files = [...model.files.filter((file) => !isReplaced(file)), ...files];
}

/** @param {string} typed an address, or a bare name on the hub */
export function giveAddress(typed) {
  const address = addressOf(typed);
  if (address !== setup().model.address) Object.assign(ownModel(true), { address, isTrusted: true });
}

/** "owner/name", and the address of its page on the hub, both mean "hf:owner/name". @param {string} typed */
export const addressOf = (typed) =>
  typed
    .trim()
    .replace(/^https:\/\/huggingface\.co\/([\w.-]+\/[\w.-]+)(\/tree\/main)?\/?$/, "hf:$1")
    .replace(/^(?!.*\.(tflite|task|onnx|ort|json|safetensors)$)\w[\w.-]*\/[\w.-]+(@\S+)?$/, "hf:$&");

/** With the last network goes all that was given for it. @param {File} file */
export function removeFile(file) {
  const { model } = setup();
  model.files = model.files.filter((other) => other !== file);
  if (isNetwork(file) && !nameOf(model)) setup().model = newModel(OWN_MODEL);
}
