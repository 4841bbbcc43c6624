/** Loading the chosen model, and saying soon and truly what holds that up. */

import { DownloadError, listModels, preload } from "../tasklib.mjs";
import { modelOf, OWN_MODEL } from "./choice.js";
import { showProblem, showWork } from "./panel.js";
import { state, update } from "./state.js";

/**
 * @import {Choice} from "./choice.js"
 * @import {Offer} from "./panel.js"
 */

const STALL_SECONDS = 8;

/** @type {Offer} */
export const AGAIN = ["Try again", () => update(() => state.attempt++)];

/**
 * @type {(choice: Choice, signal: AbortSignal) => Promise<any>} Gives no model once it has shown why.
 */
export async function load(choice, signal) {
  const { entry, options, isOwn } = choice;
  const name = isOwn ? "your model" : modelOf(entry);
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
      if (!signal.aborted) showProblem(lead, "", offers, { state: "Waiting", isBusy: true });
    }, STALL_SECONDS * 1000);
  }

  /** @param {import("../tasklib.mjs").Progress} progress */
  function onProgress({ file, loaded, total }) {
    const text = `Loading ${file.split("?")[0].split("/").at(-1)}: ${(loaded / 1e6).toFixed(1)} MB`;
    report(text, total ? loaded / total : undefined);
  }

  report(`Loading ${name}…`);
  const python = preload({ task: entry.task, signal }).then(
    () => (hasPython = true),
    () => false,
  );
  try {
    return await entry.load({ ...options, signal, onProgress });
  } catch (error) {
    if (!(error instanceof DownloadError) || signal.aborted) throw error;
    const isPythons = !(await python);
    signal.throwIfAborted();
    const isRuntimes = /\/(@litertjs|@tensorflow|onnxruntime-web|@mediapipe\/tasks)\b/.test(error.message);
    const what = isPythons ? "Python" : isRuntimes ? `The ${entry.runtime} runtime` : isOwn ? "Your model" : name;
    const offers = isPythons ? [] : otherModels(choice);
    showProblem(`${what} could not be downloaded. Check your connection.`, error.message, [AGAIN, ...offers]);
    return undefined;
  } finally {
    isDone = true;
    clearTimeout(watchdog);
  }
}

/** @type {(choice: Choice) => Offer[]} */
function otherModels({ entry }) {
  const names = new Set(listModels({ task: entry.task }).map(modelOf));
  names.delete(modelOf(entry));
  return [...names].map((name) => [
    name === OWN_MODEL ? "Use a model of your own" : `Try ${name}`,
    () => update(({ fields }) => (fields.model = name)),
  ]);
}
