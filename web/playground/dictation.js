/** All that the visitor has dictated. It stays, whatever is run next, until it is cleared. */

import { byId, copy, download, show } from "./dom.js";
import { unwrittenMedia } from "./recording.js";
import { keep, state, update } from "./state.js";

const words = () => Object.values(state.dictations).join("\n\n");

export function watchDictation() {
  byId("copy-dictation").onclick = (/** @type {any} */ { target }) => copy(target, words());
  byId("save-dictation").onclick = () => download(words(), "dictation.txt");
  byId("finish-dictation").onclick = () => {
    const media = unwrittenMedia();
    if (media) update(() => (state.chosen.Sound = [media]));
  };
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
export function showDictation({ demo, media }) {
  const isInterrupted = ![undefined, media].includes(unwrittenMedia());
  byId("finish-dictation").hidden = !isInterrupted;
  byId("dictation").hidden = demo.task !== "SPEECH_RECOGNITION" || !(words() || isInterrupted);
  show(byId("words"), words());
}
