/** The two snippets. The Python can be edited and run, and an edit is kept for the next visit. */

import { currentChoice } from "./choice.js";
import { PHOTOS } from "./demos.js";
import { byId, copy, download, make, show } from "./dom.js";
import { offered, openQuestion, watchQuestions } from "./panel.js";
import { javascript, MODEL_FOLDER, python } from "./snippets.js";
import { keep, sampleOf, setup, state, update } from "./state.js";

/** @import {Obstacle} from "./obstacles.js" */

const [editor, output, button] = ["python", "output", "run-python"].map(byId);
const MOST_OUTPUT = 200_000;

/** @type {Worker | undefined} Each run has a Python of its own, so that it ends with all that it has loaded. */
let running;
/** @type {Worker | undefined} The next one, which starts while the visitor reads the output. */
let spare;
let shownDemo = "";

const newWorker = () => new Worker(new URL("python-worker.js", import.meta.url), { type: "module" });

export function watchCode() {
  editor.oninput = () => edit(editor.value);
  editor.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !running) start();
  };
  byId("reset-python").onclick = () => edit(undefined);
  button.onclick = () => (running ? stop("Stopped.") : start());
  const sources = { python: () => editor.value, javascript: () => byId("javascript").textContent };
  for (const [language, text] of Object.entries(sources)) {
    byId(`copy-${language}`).onclick = (/** @type {any} */ { target }) => copy(target, text());
    byId(`save-${language}`).onclick = () => download(text(), language === "python" ? "example.py" : "example.html");
  }
  watchQuestions((question) => running && concerns(question) && ask(question));
}

/** @param {string | undefined} code */
function edit(code) {
  keep("code", state.demo, code);
  update(() => (state.code[state.demo] = code));
}

/** @param {import("./choice.js").Choice} choice */
export function showCode(choice) {
  const code = state.code[state.demo] ?? python(choice);
  const page = javascript(choice);
  if (byId("javascript").textContent !== page) byId("javascript").textContent = page;
  byId("reset-python").hidden = state.code[state.demo] === undefined;
  editor.rows = Math.min(code.split("\n").length, 24);
  const isSame = editor.value === code && shownDemo === state.demo;
  show(editor, code);
  if (isSame) return;
  // The output was that of other code.
  shownDemo = state.demo;
  stop();
  output.replaceChildren();
}

/** @param {Obstacle} question */
const concerns = ({ about }) => editor.value.includes(about);

/** The page's question holds for its code too. @param {Obstacle} question */
function ask({ message, offers }) {
  stop();
  const answers = offered(offers.map(([label, agree]) => [label, async () => [await agree(), start()]]));
  output.replaceChildren(make("div", { className: "question" }, make("p", {}, message), answers));
}

/** The files that the code may name. */
function files() {
  const { source } = currentChoice();
  const own = setup().model.files.map((file) => {
    const isInFolder = Array.isArray(source) && source.includes(file);
    return { name: (isInFolder ? MODEL_FOLDER : "") + file.name, file };
  });
  const samples = [...Object.keys(PHOTOS), "jfk.wav"].map(sampleOf);
  // Of two uploads with one name, the chosen one is written last.
  const given = [...state.examples, ...state.uploads, ...Object.values(state.chosen).flatMap((it) => it.slice(0, 1))];
  const named = given.filter(({ name, file }) => file && editor.value.includes(JSON.stringify(name).slice(1, -1)));
  return [...samples, ...named.map(({ name, file }) => ({ name, file })), ...own];
}

function start() {
  const question = openQuestion();
  if (question && concerns(question)) return ask(question);
  const worker = spare ?? newWorker();
  let printed = 0;
  spare = undefined;
  setRunning(worker);
  output.replaceChildren(make("span", { className: "hint" }, "Running…\n"));
  worker.onerror = () => stop("Python could not start. Reload the page to try again.");
  worker.onmessage = ({ data: { text, png, isDone, failure } }) => {
    if (worker !== running) return;
    output.querySelector(".hint")?.remove();
    if (failure) return stop(`Python could not start: ${failure}`);
    if (text) output.append(text);
    if (png) output.append(drawing(png));
    printed += text?.length ?? 0;
    if (printed > MOST_OUTPUT) stop("\nStopped, since it printed too much.");
    if (!isDone) return;
    stop();
    spare = newWorker();
  };
  worker.postMessage({ code: editor.value, files: files() });
}

/** @param {BlobPart} png */
function drawing(png) {
  const src = URL.createObjectURL(new Blob([png]));
  return make("img", { src, alt: "The drawing", onload: () => URL.revokeObjectURL(src) });
}

function stop(reason = "") {
  running?.terminate();
  output.querySelector(".hint")?.remove();
  if (reason) output.append(reason);
  setRunning(undefined);
}

/** @param {Worker | undefined} worker */
function setRunning(worker) {
  running = worker;
  button.textContent = worker ? "Stop" : "Run";
  output.ariaBusy = String(Boolean(worker));
}
