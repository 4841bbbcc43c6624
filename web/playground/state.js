/** The page's one state. What can be said in words is also in the URL, after its #, which no server is sent. */

import { DEMOS, EXAMPLES } from "./demos.js";

/**
 * @typedef {{name: string, url: string, file?: File}} Media a sample, or a file of the visitor's
 * @typedef {Media & {label: string}} Example
 *
 * @typedef {object} Setup what the visitor has chosen in one demo
 * @property {Record<string, string>} fields those that differ from how it opens
 * @property {Record<string, File>} files by the option of `load` that each is for
 * @property {string} [code] the Python, once it has been edited
 *
 * @typedef {object} State
 * @property {string} demo
 * @property {Record<string, Setup>} setups by demo
 * @property {Record<string, Media | undefined>} uploads by group
 * @property {Example[]} examples
 * @property {boolean} isLive whether the input is the camera or the microphone
 * @property {string[]} agreed the large models and the addresses that the visitor has asked for
 * @property {string} notice about a file that was of no use
 * @property {number} attempt it goes up to run the same again
 */

/** @type {(name: string) => Media} */
export const sampleOf = (name) => ({ name: `samples/${name}`, url: `samples/${name}` });

/** @type {State} */
export const state = {
  demo: "",
  setups: Object.fromEntries(Object.keys(DEMOS).map((demo) => [demo, { fields: {}, files: {} }])),
  uploads: {},
  examples: Object.entries(EXAMPLES).map(([name, label]) => ({ ...sampleOf(name), label })),
  isLive: false,
  agreed: [],
  notice: "",
  attempt: 0,
};

export const setup = () => state.setups[state.demo];

const LONGEST_HASH = 8000;
/** @type {(isTyping: boolean) => void} */
let onChange = () => {};

/**
 * The only way in which the state changes.
 * @param {(setup: Setup) => unknown} change
 * @param {{isTyping?: boolean}} [how]
 */
export function update(change, { isTyping = false } = {}) {
  const before = state.demo;
  state.notice = "";
  change(setup());
  leave(before);
  const hash = new URLSearchParams({ task: state.demo, ...setup().fields }).toString();
  const isWhole = hash.length <= LONGEST_HASH;
  // The history's own state keeps a text that is too long for a link.
  const entry = /** @type {const} */ ([setup().fields, "", `#${isWhole ? hash : `task=${state.demo}`}`]);
  try {
    if (before === state.demo) history.replaceState(...entry);
    else history.pushState(...entry);
  } catch {
    // Safari refuses more than a hundred in a few seconds, and the next one catches up.
  }
  onChange(isTyping);
}

/** @param {typeof onChange} listener */
export function watchState(listener) {
  onChange = listener;
  addEventListener("popstate", readUrl);
  addEventListener("pagehide", () => state.isLive && update(() => (state.isLive = false)));
  readUrl();
}

function readUrl() {
  const before = state.demo;
  const { task, ...fields } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  state.demo = Object.hasOwn(DEMOS, task) ? task : Object.keys(DEMOS)[0];
  setup().fields = history.state ?? fields;
  state.notice = "";
  leave(before);
  onChange(false);
}

/** A camera that is on must not become a microphone that is on. @param {string} before */
function leave(before) {
  if (DEMOS[before]?.group !== DEMOS[state.demo].group) state.isLive = false;
}
