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

/** @param {Case & {contender: string}} settings */
export async function firstResult(settings) {
  const image = await decoded(settings.photo);
  /** @type {[name: string, time: number][]} */
  const marks = [];
  const channel = new BroadcastChannel("marks");
  channel.onmessage = ({ data }) => marks.push(...data);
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
  channel.close();
  for (const { name, startTime } of performance.getEntriesByType("mark")) {
    marks.push([name, performance.timeOrigin + startTime]);
  }
  const phases = marks.map(([name, time]) => [name.replace("tasklib: ", ""), time - performance.timeOrigin - start]);
  return { milliseconds, stall, phases: { ...Object.fromEntries(phases), "first result": milliseconds } };
}
