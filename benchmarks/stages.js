/** The page's half of stages.py. */

import { load } from "./contenders.js";
import { probed } from "./probe.js";
import { decoded } from "./timing.js";

const CALLS = 100;

/** @param {import("./contenders.js").Case} settings */
export async function measure(settings) {
  const { tasklib, python } = await probed();
  const [model, image] = [await load(tasklib, settings), await decoded(settings.photo)];
  python.runPython(await (await fetch("/benchmarks/marks.py")).text());
  const marks = python.globals.get("take");
  const rows = [];
  for (let call = -CALLS / 2; call < CALLS; call++) {
    const start = performance.now();
    const predicting = model.predict(image); // It has read the pixels when it returns.
    const read = performance.now();
    await predicting;
    const end = performance.now();
    const [entered, fed, inferred, left] = JSON.parse(marks());
    rows.push([read - start, fed - entered, inferred - fed, left - inferred, end - read - (left - entered)]);
  }
  return rows.slice(-CALLS);
}
