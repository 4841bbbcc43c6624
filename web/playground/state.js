/** The page's one state, and the only way in which it changes. */

import { DEMOS, EXAMPLES } from "./demos.js";
import { newId, recall, store } from "./memory.js";

/**
 * @import {Recording} from "./recording.js"
 * @typedef {{name: string, url: string, file?: File, recording?: Recording}} Media a sample, or the visitor's own
 * @typedef {Media & {id: string, label: string}} Example
 *
 * @typedef {object} ModelSetup A model with all that was given for it. Another model gets none of that.
 * @property {string} id
 * @property {string} name that of a built-in model, or OWN_MODEL. With none, it is the demo's first.
 * @property {string} address
 * @property {File[]} files each is named by its path in the model's folder
 * @property {Record<string, string>} options as their controls hold them, with the runtime and the backend
 * @property {boolean} isTrusted false for an address that came in someone's link
 *
 * @typedef {object} Setup what the visitor has chosen in one demo
 * @property {Record<string, string>} fields the inputs that differ from how it opens
 * @property {ModelSetup} model
 * @property {Map<string, ModelSetup>} others those that were chosen before, by name
 *
 * @typedef {object} State
 * @property {string} demo
 * @property {Record<string, Setup>} setups by demo
 * @property {Media[]} uploads all the pictures and sounds that the visitor has given
 * @property {Record<string, Media[]>} chosen by group: the first is the input, and the rest came with it
 * @property {Example[]} examples
 * @property {Record<string, string | undefined>} code the Python of each demo, once it has been edited
 * @property {Record<string, string>} dictations the words of each recording
 * @property {boolean} isLive whether the camera or the microphone is wanted
 * @property {Record<string, number>} agreed by model or picture, the size that the visitor has said yes to
 * @property {string[]} notices
 * @property {number} attempt it goes up to run the same again
 */

/** @type {(name: string) => Media} */
export const sampleOf = (name) => ({ name: `samples/${name}`, url: `samples/${name}` });

/** @type {(file: File) => Media} */
export const mediaOf = (file) => ({ name: file.name, url: URL.createObjectURL(file), file });

/** @type {(name?: string, rest?: Partial<ModelSetup>) => ModelSetup} */
export function newModel(name = "", rest = {}) {
  return { id: newId(), name, address: "", files: [], options: {}, isTrusted: true, ...rest };
}

function firstExamples() {
  const removed = recall("removed sample");
  const samples = Object.entries(EXAMPLES).map(([id, label]) => ({ ...sampleOf(id), id, label }));
  const own = Object.entries(recall("example")).map(([id, { file, label }]) => ({ ...mediaOf(file), id, label }));
  return [...samples.filter(({ id }) => !removed[id]), ...own];
}

/** @type {State} */
export const state = {
  demo: "",
  setups: Object.fromEntries(
    Object.keys(DEMOS).map((demo) => [demo, { fields: {}, model: newModel(), others: new Map() }]),
  ),
  uploads: [],
  chosen: {},
  examples: firstExamples(),
  code: recall("code"),
  dictations: recall("dictation"),
  isLive: false,
  agreed: {},
  notices: [],
  attempt: 0,
};

export const setup = () => state.setups[state.demo];

/** @type {(isTyping: boolean) => void} */
let onChange = () => {};

/** @param {typeof onChange} listener */
export function watchState(listener) {
  onChange = listener;
  addEventListener("pagehide", () => state.isLive && update(() => (state.isLive = false)));
}

/**
 * @param {(setup: Setup) => unknown} change
 * @param {{isTyping?: boolean}} [how] while the visitor types or drags, a run waits for a pause
 */
export function update(change, { isTyping = false } = {}) {
  const before = state.demo;
  change(setup());
  // Only the camera stays on from one demo to the next.
  if (before !== state.demo && [before, state.demo].some((demo) => DEMOS[demo]?.group !== "Pictures")) {
    state.isLive = false;
  }
  onChange(isTyping);
}

/** @param {string} text */
export const notify = (text) => update(() => (state.notices = [text]));

/** The model that gives way keeps what it was given, for when it is chosen again. @param {ModelSetup | string} next */
export function chooseModel(next) {
  const { model, others } = setup();
  others.set(model.name, model);
  setup().model = typeof next === "string" ? (others.get(next) ?? newModel(next)) : next;
}

/** @type {(...thing: Parameters<typeof store>) => Promise<void>} Stores a thing for the next visit, or says why not. */
export const keep = (...thing) =>
  store(...thing).catch(() => notify("This browser cannot store your work, so it will be gone after a reload."));
