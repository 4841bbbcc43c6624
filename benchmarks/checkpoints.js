/** The page's half of checkpoints.py. */

import { transformersPipeline } from "./texts.js";
import { inTurns, library } from "./timing.js";

/**
 * @param {{name: string, task: string, theirTask: string, inputs: string[][], dtype: string, rounds: number}} settings
 */
export async function measure({ name, task, theirTask, inputs, dtype, rounds }) {
  const ours = await (await library("/dist/tasklib.mjs")).load(task, `/checkpoints/${name}/`);
  const theirs = await (await transformersPipeline())(theirTask, name, { dtype });
  const options = theirTask === "feature-extraction" ? { pooling: "mean", normalize: true } : {};
  /** @type {(predict: (input: string[]) => unknown) => {call: () => Promise<void>, calls: number}} */
  const onEach = (predict) => ({
    calls: inputs.length,
    async call() {
      for (const input of inputs) await predict(input);
    },
  });
  const contenders = { ours: onEach((it) => ours.predict(...it)), theirs: onEach((it) => theirs(...it, options)) };
  return inTurns(contenders, rounds, { warmUp: 1, turn: 1 });
}

/** @param {{name: string}} settings */
export async function build({ name }) {
  const tasklib = await library("/dist/tasklib.mjs");
  await tasklib.preload({ task: "nl-classification", runtime: "TFLite" });
  const start = performance.now();
  const model = await tasklib.load("nl-classification", `/checkpoints/${name}/`);
  const elapsed = performance.now() - start;
  await model.cached;
  return elapsed;
}
