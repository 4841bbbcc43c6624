/** The two snippets. The Python can be edited, and runs in a Pyodide of its own, which Stop can end. */

import { PHOTOS } from "./demos.js";
import { byId, make } from "./dom.js";
import { javascript, python } from "./snippets.js";
import { sampleOf, setup, state, update } from "./state.js";

const [editor, output, button] = ["python", "output", "run-python"].map(byId);
const MOST_OUTPUT = 100_000;

/** @type {Worker | undefined} */
let worker;
let isRunning = false;
let shownDemo = "";

export function watchCode() {
  editor.oninput = () => update((setup) => (setup.code = editor.value));
  editor.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isRunning) start();
  };
  byId("reset-python").onclick = () => update((setup) => (setup.code = undefined));
  button.onclick = () => (isRunning ? stop("Stopped.") : start());
  for (const copy of document.querySelectorAll("button")) {
    if (!copy.dataset.copies) continue;
    copy.onclick = async () => {
      const source = byId(copy.dataset.copies ?? "");
      await navigator.clipboard.writeText(source.value ?? source.textContent);
      copy.textContent = "Copied";
      setTimeout(() => copy.replaceChildren("Copy"), 1500);
    };
  }
}

/** @param {import("./choice.js").Choice} choice */
export function showCode(choice) {
  const code = setup().code ?? python(choice);
  byId("javascript").textContent = javascript(choice);
  byId("reset-python").hidden = setup().code === undefined;
  editor.rows = Math.min(code.split("\n").length, 24);
  if (editor.value === code && shownDemo === state.demo) return;
  // The output was that of other code.
  editor.value = code;
  shownDemo = state.demo;
  if (isRunning) stop("");
  output.replaceChildren();
}

function start() {
  setRunning(true);
  output.replaceChildren(make("span", { className: "hint" }, worker ? "" : "Starting Python…\n"));
  worker ??= new Worker(new URL("python-worker.js", import.meta.url), { type: "module" });
  worker.onerror = () => stop("Python could not start. Reload the page to try again.");
  worker.onmessage = ({ data: { text, png, isDone, failure } }) => {
    output.querySelector(".hint")?.remove();
    if (failure) return stop(`Python could not start: ${failure}`);
    if (text) output.append(text);
    if (png) output.append(make("img", { src: URL.createObjectURL(new Blob([png])), alt: "The drawing" }));
    if (isDone) setRunning(false);
    else if (output.textContent.length > MOST_OUTPUT) stop("Stopped, since it printed too much.");
  };
  const samples = [...Object.keys(PHOTOS), "jfk.wav"].map(sampleOf);
  const own = Object.values(setup().files).map((file) => ({ name: file.name, file }));
  const files = [...samples, ...state.examples, ...Object.values(state.uploads), ...own].filter(Boolean);
  worker.postMessage({ code: editor.value, files, home: new URL("..", import.meta.url).href });
}

/** @param {string} reason */
function stop(reason) {
  worker?.terminate();
  worker = undefined;
  output.append(reason);
  setRunning(false);
}

/** @param {boolean} value */
function setRunning(value) {
  isRunning = value;
  button.textContent = value ? "Stop" : "Run";
  output.ariaBusy = String(value);
}
