/** The page's half of speech.py and recordings.py. */

import { transformersPipeline } from "./texts.js";
import { inTurns, library } from "./timing.js";

/** @type {Record<string, (name: string) => Promise<(samples: Float32Array) => Promise<string>>>} */
const LOADERS = {
  async tasklib(name) {
    const model = await (await library("/dist/tasklib.mjs")).load("speech-recognition", `/exports/${name}/`);
    return async (samples) => (await model.predict(samples, { sampleRate: 16000 })).text;
  },
  async peer(name) {
    const pipeline = await transformersPipeline();
    const model = await pipeline("automatic-speech-recognition", `/exports/${name}`, { dtype: "q8" });
    return async (samples) => (await model(samples, { return_timestamps: true })).text;
  },
};

/** @param {{name: string, clip: string, word: string, contenders: string[], rounds: number}} settings */
export async function transcribe({ name, clip, word, contenders, rounds }) {
  const bytes = await (await fetch(clip)).arrayBuffer();
  const samples = (await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes)).getChannelData(0);
  /** @type {Parameters<typeof inTurns>[0]} */
  const calls = {};
  for (const contender of contenders) {
    const run = await LOADERS[contender](name);
    calls[contender] = { call: async () => ((await run(samples)).includes(word) ? word : ""), expected: word };
  }
  return inTurns(calls, rounds, { warmUp: 1, turn: 1 });
}

/** @param {{name: string, url: string}} settings */
export async function long({ name, url }) {
  const model = await (await library("/dist/tasklib.mjs")).load("speech-recognition", `/exports/${name}/`);
  const start = performance.now();
  const { text } = await model.predict(url);
  return [text, (performance.now() - start) / 1000];
}
