/** The page's half of pictures.py. */

import { answer, bare, load, mediapipe, old } from "./contenders.js";
import { decoded, inTurns, library } from "./timing.js";

const FRAMES = 12;

/** @param {import("./contenders.js").Case} settings */
export async function measure(settings) {
  const [image, { expected }] = [await decoded(settings.photo), settings];
  const model = await load(await library("/dist/tasklib.mjs"), settings);
  const [theOld, theirs, frames] = [await old(settings), await mediapipe(settings), Array(FRAMES).fill(image)];
  async function stream() {
    let last;
    for await (const result of model.stream(frames.values())) last = result;
    return answer(last);
  }
  const contenders = {
    tasklib: { call: async () => answer(await model.predict(image)), expected },
    old: { call: () => theOld(image), expected },
    mediapipe: { call: () => theirs(image), expected },
    bare: { call: await bare(settings) },
    batch: { call: async () => answer((await model.predictBatch(frames)).at(-1)), calls: FRAMES, expected },
    stream: { call: stream, calls: FRAMES, expected },
  };
  return inTurns(contenders, settings.job === "classify" ? 30 : 8);
}
