/** Gives a loaded model its input: once, frame by frame, or as it is spoken. */

import { Index } from "../tasklib.mjs";
import { writeDown } from "./dictation.js";
import { showWork } from "./panel.js";
import { imageOf } from "./pictures.js";
import { markWritten } from "./recording.js";

/**
 * @import {Choice} from "./choice.js"
 * @import {Loaded} from "./loading.js"
 * @import {Recording} from "./recording.js"
 * @typedef {AsyncIterable<{result: any, picture?: any, state?: string}>} Frames `state` is said in place of a time
 * @typedef {MediaStream | HTMLImageElement | undefined} Seen
 */

/** @type {(loaded: Loaded, choice: Choice, seen: Seen, signal: AbortSignal) => Frames} */
export async function* results(loaded, choice, seen, signal) {
  const { demo, texts } = choice;
  if (!demo.index) return yield* predictions(loaded.model, choice, seen, signal);
  const index = new Index(loaded.model);
  try {
    if (demo.index === "search") {
      await index.add(choice.lines, { name: choice.lines, signal });
      return yield { result: await index.search(texts.question, { signal }) };
    }
    await teach(index, loaded, choice, signal);
    const canClassify = (await index.labels()).length > 1;
    for await (const frame of predictions(loaded.model, choice, seen, signal)) {
      yield { ...frame, result: canClassify ? await index.classify(frame.result) : { untaught: true } };
    }
  } finally {
    index.close();
  }
}

/** @type {(index: Index<any>, loaded: Loaded, choice: Choice, signal: AbortSignal) => Promise<unknown>} */
async function teach(index, { model, embeddings }, { examples }, signal) {
  for (const example of examples) {
    if (embeddings.has(example.id)) continue;
    embeddings.set(example.id, await model.predict(await imageOf(example), { signal }));
  }
  const vectors = examples.map(({ id }) => embeddings.get(id));
  return index.add(vectors, { label: examples.map(({ label }) => label), signal });
}

/** @type {(model: any, choice: Choice, seen: Seen, signal: AbortSignal) => Frames} */
async function* predictions(model, { demo, texts, media, predictOptions }, seen, signal) {
  const options = { ...predictOptions, signal };
  if (seen instanceof MediaStream) return yield* model.watch(seen, options);
  if (media?.recording && demo.task === "SPEECH_RECOGNITION") return yield* dictated(model, media.recording, options);
  if (media?.recording?.isOn) {
    for await (const result of model.stream(media.recording.play(), options)) yield { result, state: "listening" };
  }
  /** @param {import("../tasklib.mjs").Progress} progress */
  const onProgress = ({ file, loaded: done, total }) =>
    signal.aborted || showWork(`Working: ${done} of ${total ?? "some"} ${file}`, total ? done / total : undefined);
  const isLong = demo.group === "Sound" || demo.task === "SUPER_RESOLUTION";
  const typed = "question" in texts ? [texts.question, texts.text] : [texts.text];
  const inputs = media ? [seen ?? media.file ?? media.url] : typed;
  yield { result: await model.predict(...inputs, { ...options, ...(isLong && { onProgress }) }), picture: seen };
}

/** The utterances add up. @type {(model: any, recording: Recording, options: object) => Frames} */
async function* dictated(model, recording, options) {
  /** @type {{text: string}[]} */
  const segments = [];
  for await (const utterance of model.stream(recording.play(), options)) {
    segments.push(...utterance.segments);
    writeDown(recording.id, segments.map(({ text }) => text.trim()).join(" "));
    yield { result: { text: "", segments }, state: recording.isOn ? "listening" : "catching up" };
  }
  markWritten(recording);
  yield { result: { text: "", segments }, state: "finished" };
}
