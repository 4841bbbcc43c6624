/** All that the visitor has dictated. It stays, whatever is run next, until it is cleared. */

import { byId, copy, download, show } from "./dom.js";
import { keep, state, update } from "./state.js";

const words = () => Object.values(state.dictations).join("\n\n");

export function watchDictation() {
  byId("copy-dictation").onclick = (/** @type {any} */ { target }) => copy(target, words());
  byId("save-dictation").onclick = () => download(words(), "dictation.txt");
  byId("clear-dictation").onclick = () => {
    if (!confirm("Delete all that you have dictated?")) return;
    for (const id of Object.keys(state.dictations)) keep("dictation", id, undefined);
    update(() => (state.dictations = {}));
  };
}

/** A recording that is heard again starts with fewer words than it had. @type {(id: string, text: string) => void} */
export function writeDown(id, text) {
  if (text.length <= (state.dictations[id]?.length ?? 0)) return;
  keep("dictation", id, text);
  update(() => (state.dictations[id] = text));
}

/** @param {import("./choice.js").Choice} choice */
export function showDictation({ demo }) {
  byId("dictation").hidden = demo.task !== "SPEECH_RECOGNITION" || !words();
  show(byId("words"), words());
}
