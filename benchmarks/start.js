/** The page's half of start.py. */

import { answer, load, mediapipe } from "./contenders.js";
import { decoded } from "./timing.js";

/** @import {Case, Predict} from "./contenders.js" */

/** @type {(settings: Case) => Promise<Predict>} */
async function scriptTag(settings) {
  const script = Object.assign(document.createElement("script"), { src: "/dist/tasklib.js" });
  await new Promise((resolve) => document.head.appendChild(script).addEventListener("load", resolve));
  const model = await load(/** @type {any} */ (globalThis).tasklib, settings);
  performance.mark("tasklib: model loaded");
  return async (image) => answer(await model.predict(image));
}

/** @type {Record<string, (settings: Case) => Promise<Predict>>} */
const CONTENDERS = { tasklib: scriptTag, mediapipe };

/** This runs in both the page and the worker, whose clocks start at different times. */
const marksHere = () =>
  performance.getEntriesByType("mark").map(({ name, startTime }) => [name, performance.timeOrigin + startTime]);

/**
 * A worker's marks cannot be seen from the page, so its script gets a few lines that send them when asked.
 * @returns {() => Promise<any[]>}
 */
function listenToWorker() {
  const channel = new BroadcastChannel("marks");
  const reporter = `const channel = new BroadcastChannel("marks");
    channel.onmessage = () => channel.postMessage((${marksHere})());`;
  globalThis.Worker = class extends Worker {
    constructor(/** @type {string | URL} */ url, /** @type {WorkerOptions=} */ options) {
      const script = new Blob([`${reporter} importScripts("${url}");`], { type: "text/javascript" });
      super(URL.createObjectURL(script), options);
    }
  };
  return () =>
    new Promise((resolve) => {
      channel.onmessage = ({ data }) => resolve(data);
      channel.postMessage(null);
    });
}

/** @param {Case & {contender: string}} settings */
export async function firstResult(settings) {
  const image = await decoded(settings.photo);
  const workersMarks = settings.contender === "tasklib" ? listenToWorker() : async () => [];
  // The browser reports only tasks over 50 ms, so a timer's delays are watched instead.
  let [last, stall] = [performance.now(), 0];
  setInterval(() => {
    [stall, last] = [Math.max(stall, performance.now() - last), performance.now()];
  });
  const start = performance.now();
  const predict = await CONTENDERS[settings.contender](settings);
  if ((await predict(image)) !== settings.expected) throw new Error(`${settings.contender} answered wrongly.`);
  const milliseconds = performance.now() - start;
  for (let call = 0; call < 20; call++) await predict(image);
  await new Promise((resolve) => setTimeout(resolve, 1500)); // The cache is written meanwhile.
  const marks = [...marksHere(), ...(await workersMarks())];
  const phases = marks.map(([name, time]) => [name.replace("tasklib: ", ""), time - performance.timeOrigin - start]);
  return { milliseconds, stall, phases: { ...Object.fromEntries(phases), "first result": milliseconds } };
}
