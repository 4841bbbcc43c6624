/** The list of demos. Arrow keys move through it and choose nothing, since choosing starts a download. */

import { modelsOf, sizeOf } from "./catalog.js";
import { DEMOS } from "./demos.js";
import { button, byId, make } from "./dom.js";
import { state, update } from "./state.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

const buttons = Object.entries(DEMOS).map(([value, { title }]) => button(title, () => choose(value), { value }));
let shownDemo = "";

/** @param {string} demo */
function choose(demo) {
  update(() => Object.assign(state, { demo, notices: [] }));
}

export function watchTasks() {
  const groups = [...Map.groupBy(buttons, ({ value }) => DEMOS[value].group)].map(([group, members]) =>
    make("div", { role: "group", ariaLabel: group }, make("h2", {}, group), make("div", {}, ...members)),
  );
  byId("tasks").append(...groups);
  byId("tasks").onkeydown = (/** @type {any} */ event) => {
    if (!STEPS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons.at((buttons.indexOf(event.target) + STEPS[event.key]) % buttons.length)?.focus();
  };
}

export function showTasks() {
  for (const it of buttons) {
    const isChosen = it.value === state.demo;
    const [first] = modelsOf(DEMOS[it.value]).values();
    Object.assign(it, { ariaCurrent: String(isChosen), tabIndex: isChosen ? 0 : -1 });
    it.dataset.size = sizeOf(first);
    // On a phone each group is a row that scrolls.
    if (isChosen && shownDemo !== state.demo) it.parentElement?.scrollTo({ left: it.offsetLeft - it.offsetWidth / 2 });
  }
  shownDemo = state.demo;
}
