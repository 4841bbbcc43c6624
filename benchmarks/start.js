/** The page's half of start.py. */

import { answer, load, mediapipe } from "./contenders.js";
import { decoded } from "./timing.js";

/** @param {import("./contenders.js").Case} settings */
async function tasklib(settings) {
  const script = Object.assign(document.createElement("script"), { src: "/dist/tasklib.js" });
  await new Promise((resolve) => document.head.appendChild(script).addEventListener("load", resolve));
  const model = await load(/** @type {any} */ (globalThis).tasklib, settings);
  return async (/** @type {HTMLImageElement} */ image) => answer(await model.predict(image));
}

/** @param {import("./contenders.js").Case & {contender: "tasklib" | "mediapipe"}} settings */
export async function firstResult(settings) {
  const image = await decoded(settings.photo);
  // The browser reports only tasks over 50 ms, so a timer's delays are watched instead.
  let [last, longest] = [performance.now(), 0];
  setInterval(() => {
    [longest, last] = [Math.max(longest, performance.now() - last), performance.now()];
  });
  const start = performance.now();
  const predict = await { tasklib, mediapipe }[settings.contender](settings);
  if ((await predict(image)) !== settings.expected) throw new Error(`${settings.contender} answered wrongly.`);
  const milliseconds = performance.now() - start;
  for (let call = 0; call < 20; call++) await predict(image);
  await new Promise((resolve) => setTimeout(resolve, 500)); // The cache is written meanwhile.
  return [milliseconds, longest];
}
