/** The playground: whenever the state changes, the form, the code and the result are made from it anew. */

import { currentChoice } from "./choice.js";
import { showCode, watchCode } from "./code.js";
import { byId } from "./dom.js";
import { showForm, watchForm } from "./form.js";
import { shownPicture } from "./panel.js";
import { run } from "./running.js";
import { state, update, watchState } from "./state.js";

/** The example is the chosen picture, or the webcam's frame that is on screen. */
async function addExample() {
  const label = byId("teaching").elements.label.value.trim();
  const { isLive, media } = currentChoice();
  const frame = isLive ? await shownPicture() : null;
  const file = frame && new File([frame], `example-${Date.now()}.png`);
  const example = isLive ? file && { name: file.name, url: URL.createObjectURL(file), file } : media;
  if (example && label) update(() => (state.examples = [...state.examples, { ...example, label }]));
}

byId("teaching").onsubmit = addExample;
watchForm();
watchCode();
watchState((isTyping) => {
  const choice = currentChoice();
  showForm(choice);
  showCode(choice);
  run(choice, isTyping);
});
