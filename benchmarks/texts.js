/** The page's half of texts.py, xquad.py and passages.py. */

import { bare } from "./contenders.js";
import { probed } from "./probe.js";
import { inTurns, library } from "./timing.js";

export async function transformersPipeline() {
  const { env, pipeline } = await library("/transformers/dist/transformers.min.js");
  Object.assign(env, { allowRemoteModels: false, allowLocalModels: true, localModelPath: "/exports/" });
  const stem = `${location.origin}/transformers-runtime/dist/ort-wasm-simd-threaded.asyncify`;
  // The build that it would take from the CDN, with as many threads as ours.
  const numThreads = crossOriginIsolated ? Math.min(4, navigator.hardwareConcurrency) : 1;
  Object.assign(env.backends.onnx.wasm, { wasmPaths: { mjs: `${stem}.mjs`, wasm: `${stem}.wasm` }, numThreads });
  return pipeline;
}

/** @param {{name: string, sentences: string[]}} settings */
export async function embeddings({ name, sentences }) {
  const tasklib = await library("/dist/tasklib.mjs");
  const ours = await tasklib.load("text-embedding", `/exports/${name}/`, { pooling: "mean" });
  const pipeline = await transformersPipeline();
  const theirs = await pipeline("feature-extraction", `/exports/${name}`, { dtype: "q8" });
  const inGroupsOf = (/** @type {number} */ size) => async () => {
    for (let start = 0; start < sentences.length; start += size) {
      await theirs(sentences.slice(start, start + size), { pooling: "mean", normalize: true });
    }
  };
  const close = { tasklib: { call: () => ours.predictBatch(sentences) }, single: { call: inGroupsOf(1) } };
  const { tasklib: own, single } = await inTurns(close, 40, { warmUp: 1, turn: 1 });
  const { batched } = await inTurns({ batched: { call: inGroupsOf(16) } }, 3, { warmUp: 0, turn: 1 });
  return [own, batched, single];
}

/** @param {{name: string, inputs: string[], expected: string}} settings */
export async function transformer({ name, inputs, expected }) {
  const [tasklib, pipeline] = [await library("/dist/tasklib.mjs"), await transformersPipeline()];
  const asks = inputs.length > 1;
  const theirs = await pipeline(asks ? "question-answering" : "text-classification", name, { dtype: "q8" });
  const task = asks ? "question-and-answer" : "sentiment-detection";
  const ours = await tasklib.load(task, `/exports/${name}/`);
  /** @type {(result: any) => string} */
  const read = ({ answers, sentimentLabels }) =>
    answers?.[0].text ?? (sentimentLabels.POSITIVE.result ? "POSITIVE" : "");
  /** @type {(result: any) => string} */
  const readTheirs = (result) => result.answer ?? result[0].label;
  return inTurns(
    {
      tasklib: { call: async () => read(await ours.predict(...inputs)), expected },
      peer: { call: async () => readTheirs(await theirs(...inputs)), expected },
    },
    asks ? 4 : 20,
  );
}

/** @param {{model: string}} settings */
export async function small({ model: url }) {
  const model = await (await library("/dist/tasklib.mjs")).load("nl-classification", url, { numThreads: 1 });
  const call = async () => (await model.predict("What a waste of my time.")).classes[0].className;
  for (let warmUp = 0; warmUp < 300; warmUp++) await call();
  return inTurns({ ours: { call, expected: "Negative" }, bare: { call: await bare({ model: url, threads: 1 }) } }, 40);
}

/** @param {{name: string}} settings */
export async function heapSizes({ name }) {
  const { tasklib, module } = await probed();
  const before = module.HEAPU8.length;
  await (await tasklib.load("sentiment-detection", `/exports/${name}/`)).predict("A fine film.");
  return [before, module.HEAPU8.length];
}

/** @param {{pairs: string[][]}} settings */
export async function answers({ pairs }) {
  const { tasklib, module } = await probed();
  const model = await tasklib.load("question-and-answer", "/exports/squad/");
  const rows = [];
  for (const pair of pairs) {
    const start = performance.now();
    const { answers: found } = await model.predict(...pair);
    rows.push({ text: found[0].text, milliseconds: performance.now() - start, heap: module.HEAPU8.length });
  }
  return rows;
}
