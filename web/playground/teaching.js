/** The examples that teach a classifier. Each is a small copy, which is known to be readable and is stored. */

import { currentChoice } from "./choice.js";
import { byId, chip, make } from "./dom.js";
import { newId } from "./memory.js";
import { shownCanvas } from "./panel.js";
import { fileOf, imageOf, shrunk } from "./pictures.js";
import { keep, mediaOf, notify, state, update } from "./state.js";

/** @import {Example} from "./state.js" */

const LONGEST_SIDE = 512;
const form = byId("teaching");
/** @type {Example[] | undefined} */
let shownExamples;

/** Pictures that were given together are added together. @param {import("./choice.js").Choice} choice */
const candidatesOf = ({ media }) => (state.chosen.Pictures?.length ? state.chosen.Pictures : media ? [media] : []);

export function watchTeaching() {
  form.onsubmit = async () => {
    const label = form.elements.label.value.trim();
    const choice = currentChoice();
    const frame = shownCanvas();
    if (!label) return notify("Type the name of a class first.");
    if (choice.usesCamera && !frame) return notify("No example was added, since the webcam has shown nothing yet.");
    const openers = choice.usesCamera ? [() => frame] : candidatesOf(choice).map((media) => () => imageOf(media));
    /** @type {string[]} */
    const failures = [];
    for (const open of openers) {
      try {
        await add(await open(), label);
      } catch (error) {
        failures.push(`${/** @type {Error} */ (error).message} It was not added.`);
      }
    }
    update(() => (state.notices = failures));
  };
}

/** @type {(picture: import("./pictures.js").Picture, label: string) => Promise<void>} */
async function add(picture, label) {
  const id = newId();
  const file = await fileOf(shrunk(picture, LONGEST_SIDE), `examples/${id}.png`);
  keep("example", id, { file, label });
  update(() => (state.examples = [...state.examples, { ...mediaOf(file), id, label }]), { isTyping: true });
}

/** @param {Example} example */
function remove({ id, file }) {
  if (file) keep("example", id, undefined);
  else keep("removed sample", id, true);
  update(() => (state.examples = state.examples.filter((example) => example.id !== id)));
}

/** @param {import("./choice.js").Choice} choice */
export function showTeaching(choice) {
  const count = choice.usesCamera ? 1 : candidatesOf(choice).length;
  form.hidden = byId("examples").hidden = choice.demo.index !== "teach";
  byId("add").textContent = count > 1 ? `Add these ${count} pictures` : "Add this picture";
  if (form.hidden || shownExamples === state.examples) return;
  shownExamples = state.examples;
  const chips = state.examples.map((example) => {
    const content = [make("img", { src: example.url, alt: "" }), make("span", {}, example.label)];
    return chip(example.label, () => remove(example), ...content);
  });
  byId("examples").replaceChildren(...chips);
}
