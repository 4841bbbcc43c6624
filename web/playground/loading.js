/** Loading the chosen model, and saying soon and truly what holds that up. One model is open at a time. */

import { DownloadError, load, preload } from "../tasklib.mjs";
import { modelsOf, noticeCache, OWN_MODEL, sizeOf } from "./catalog.js";
import { downloadMeter } from "./consent.js";
import { keyOf } from "./keys.js";
import { AGAIN, Obstacle, reworded } from "./obstacles.js";
import { clear, showObstacle, showWork } from "./panel.js";
import { switchTo } from "./settings.js";
import { update } from "./state.js";

/**
 * @import {Choice} from "./choice.js"
 * @import {Progress} from "../tasklib.mjs"
 * @typedef {{model: any, seconds: number, embeddings: Map<string, any>}} Loaded
 */

const STALL_SECONDS = 8;

/** @type {{key: string, controller: AbortController, loading: Promise<Loaded>, isReady?: boolean} | undefined} */
let current;

/** @param {Choice} choice */
const keyOfModel = ({ demo, source, loadOptions }) => keyOf([demo.task, source, loadOptions]);

/** A load outlives the run that began it, so that moving a slider does not start a download over. @param {Choice} choice */
export async function modelFor(choice) {
  closeUnless(choice);
  if (!current) {
    const controller = new AbortController();
    clear();
    current = { key: keyOfModel(choice), controller, loading: open(choice, controller) };
  }
  const mine = current;
  try {
    const loaded = await mine.loading;
    mine.isReady = true;
    return loaded;
  } catch (error) {
    if (current === mine) current = undefined;
    throw error;
  }
}

/** @param {Choice} [choice] whose model may stay */
export function closeUnless(choice) {
  if (choice && current?.key === keyOfModel(choice)) return;
  current?.controller.abort();
  current?.loading.then(
    ({ model }) => model.close(),
    () => {},
  );
  current = undefined;
}

export const isLoading = () => Boolean(current && !current.isReady);

/** @param {Progress} progress */
function described({ file, loaded, total }) {
  const name = file.split("?")[0].split("/").at(-1);
  const amount = `${(loaded / 1e6).toFixed(1)}${total ? ` of ${(total / 1e6).toFixed(1)}` : ""} MB`;
  return `${name?.endsWith(".safetensors") ? "Building the model from" : "Loading"} ${name}: ${amount}`;
}

/** @type {(choice: Choice, controller: AbortController) => Promise<Loaded>} */
async function open(choice, controller) {
  const { demo, source, loadOptions, isOwn } = choice;
  const { signal } = controller;
  const name = isOwn ? "your model" : choice.name;
  const [start, measure] = [performance.now(), downloadMeter(choice)];
  let hasPython = false;
  let isDone = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let watchdog;

  /** @type {(text: string, share?: number) => void} */
  function report(text, share) {
    if (signal.aborted || isDone) return;
    showWork(text, share);
    clearTimeout(watchdog);
    watchdog = setTimeout(() => {
      const lead = `Nothing has arrived for ${STALL_SECONDS} seconds. Still waiting for ${hasPython ? name : "Python"}.`;
      const offers = hasPython ? otherModels(choice) : [];
      if (!signal.aborted) showObstacle(new Obstacle(lead, { offers, status: "Waiting" }), { isBusy: true });
    }, STALL_SECONDS * 1000);
  }

  /** @param {Progress} progress */
  function onProgress(progress) {
    const question = measure(progress);
    if (question) controller.abort(question);
    report(described(progress), progress.total ? progress.loaded / progress.total : undefined);
  }

  report(`Loading ${name}…`);
  const python = preload({ task: demo.task, signal }).then(
    () => (hasPython = true),
    () => false,
  );
  try {
    const model = await load(/** @type {any} */ (demo.task), source ?? "", { ...loadOptions, signal, onProgress });
    model.cached.then(noticeCache).then(() => update(() => {}));
    return { model, seconds: (performance.now() - start) / 1000, embeddings: new Map() };
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof DownloadError ? downloadFailure(choice, error, await python) : error;
  } finally {
    isDone = true;
    clearTimeout(watchdog);
  }
}

/** @type {(choice: Choice, error: Error, hasPython: boolean) => Obstacle} */
function downloadFailure(choice, { message }, hasPython) {
  const { isOwn, name, source } = choice;
  const [, missing] = message.match(/blob:the given files\/([^?\s]+)/) ?? [];
  if (missing) return new Obstacle(`Your model also needs ${missing}. Drop that on this page too.`);
  const isRuntimes = /\/(@litertjs|@tensorflow\/|onnxruntime-web|@mediapipe\/tasks)/.test(message);
  if (hasPython && !isRuntimes && typeof source !== "string") {
    return new Obstacle("These files cannot be read as a model.", { detail: reworded(message) });
  }
  const what = !hasPython ? "Python" : isRuntimes ? "The runtime" : isOwn ? "Your model" : name;
  const offers = [AGAIN, ...(hasPython ? otherModels(choice) : [])];
  return new Obstacle(`${what} could not be downloaded.`, { detail: reworded(message), offers });
}

/** @type {(choice: Choice) => import("./obstacles.js").Offer[]} */
function otherModels({ demo, name: failed }) {
  const others = [...modelsOf(demo)].filter(([name]) => name !== failed);
  return others.map(([name, entries]) => [
    name === OWN_MODEL ? "Use a model of your own" : [`Try ${name}`, sizeOf(entries)].filter(Boolean).join(", "),
    () => update(() => switchTo(name)),
  ]);
}
