/** Running what the state says. A run is abandoned as soon as the state says something else. */

import { Index } from "../tasklib.mjs";
import { endedError, keepOnly, streamOf } from "./devices.js";
import { make } from "./dom.js";
import { AGAIN, load } from "./loading.js";
import { clear, showProblem, showResult, showWork } from "./panel.js";
import { state, update } from "./state.js";
import { view } from "./views.js";

/**
 * @import {Choice} from "./choice.js"
 * @typedef {{key: string, model: any, seconds: number, embeddings: Map<string, any>}} Loaded
 * @typedef {AsyncIterable<{result: any, picture?: any}>} Frames
 */

const TYPING_MILLISECONDS = 400;

let running = { key: "", demo: "", controller: new AbortController() };
/** @type {Loaded | undefined} */
let loaded;
/** @type {Map<File, number>} Two files may have one name. */
const fileNumbers = new Map();

/** @param {unknown} value */
const keyOf = (value) =>
  JSON.stringify(value, (_, item) => {
    if (item instanceof File && !fileNumbers.has(item)) fileNumbers.set(item, fileNumbers.size);
    return item instanceof File ? fileNumbers.get(item) : item;
  });

/** @param {Choice} choice */
const deviceOf = ({ demo }) => (demo.group === "Sound" ? "audio" : "video");

/** @type {(choice: Choice, isTyping: boolean) => Promise<void>} */
export async function run(choice, isTyping) {
  const key = keyOf([choice, state.attempt]);
  if (key === running.key) return;
  running.controller.abort();
  if (running.demo !== state.demo) clear();
  running = { key, demo: state.demo, controller: new AbortController() };
  const { signal } = running.controller;
  const { lack, question } = choice;
  keepOnly(choice.isLive && !lack && !question ? deviceOf(choice) : undefined);
  if (lack) return showProblem(lack, "", [], { state: "Waiting for you" });
  if (question) {
    const agree = () => update(() => state.agreed.push(question.key));
    return showProblem(question.text, "", [[question.yes, agree]], { state: "Waiting for you" });
  }
  showWork("Working…");
  try {
    if (isTyping) await new Promise((resolve) => setTimeout(resolve, TYPING_MILLISECONDS));
    signal.throwIfAborted();
    await predictAndShow(choice, signal);
  } catch (error) {
    if (signal.aborted) return;
    keepOnly();
    showProblem(/** @type {Error} */ (error).message, "", [AGAIN]);
  }
}

/** @type {(choice: Choice, signal: AbortSignal) => Promise<void>} */
async function predictAndShow(choice, signal) {
  if (choice.isLive) showWork("Waiting for the browser's permission…");
  const stream = choice.isLive ? await streamOf(deviceOf(choice)) : undefined;
  signal.throwIfAborted();
  const ready = await modelFor(choice, signal);
  if (!ready) return keepOnly();
  if (stream && choice.demo.group === "Sound") showResult("Listening…", []);
  else showWork("Working…");

  const segments = [];
  let start = performance.now();
  for await (const { result, picture } of results(ready, choice, stream, signal)) {
    signal.throwIfAborted();
    const took = stream && !picture ? "listening" : `predicted in ${Math.round(performance.now() - start)} ms`;
    if (result.text) segments.push(...result.segments); // A microphone's utterances add up.
    const views = view("text" in result ? { ...result, segments } : result, picture, choice);
    showResult(`Loaded in ${ready.seconds.toFixed(1)} s · ${took} · on ${ready.model.backend}`, views);
    start = performance.now();
  }
  if (stream) throw endedError(deviceOf(choice));
}

/** @type {(choice: Choice, signal: AbortSignal) => Promise<Loaded | undefined>} */
async function modelFor(choice, signal) {
  const key = keyOf([choice.entry.name, choice.options]);
  if (loaded?.key === key) return loaded;
  loaded?.model.close();
  loaded = undefined;
  clear();
  const start = performance.now();
  const model = await load(choice, signal);
  if (signal.aborted) model?.close();
  signal.throwIfAborted();
  loaded = model && { key, model, seconds: (performance.now() - start) / 1000, embeddings: new Map() };
  return loaded;
}

/** @type {(ready: Loaded, choice: Choice, stream: MediaStream | undefined, signal: AbortSignal) => Frames} */
async function* results(ready, choice, stream, signal) {
  const { demo, texts } = choice;
  const index = demo.index && new Index(ready.model);
  try {
    if (index) await fill(index, ready, choice, signal);
    if (index && demo.index === "search") return yield { result: await index.search(texts.question, { signal }) };
    const frames = stream
      ? ready.model.watch(stream, { ...choice.predictOptions, signal })
      : once(ready, choice, signal);
    const canClassify = index && (await index.labels()).length > 1;
    for await (const frame of frames) {
      yield index ? { ...frame, result: canClassify ? await index.classify(frame.result) : { untaught: true } } : frame;
    }
  } finally {
    if (index) index.close();
  }
}

/** @type {(ready: Loaded, choice: Choice, signal: AbortSignal) => Frames} */
async function* once({ model }, { demo, texts, media, predictOptions }, signal) {
  /** @param {import("../tasklib.mjs").Progress} progress */
  const onProgress = ({ file, loaded: done, total }) =>
    showWork(`Working: ${done} of ${total ?? "some"} ${file}`, total ? done / total : undefined);
  const isLong = demo.group === "Sound" || demo.task === "SUPER_RESOLUTION";
  const options = { ...predictOptions, signal, ...(isLong && { onProgress }) };
  if (!media) {
    const inputs = "question" in texts ? [texts.question, texts.text] : [texts.text];
    yield { result: await model.predict(...inputs, options) };
  } else if (demo.group === "Sound") {
    yield { result: await model.predict(media.file ?? media.url, options) };
  } else {
    const picture = await imageOf(media);
    yield { result: await model.predict(picture, options), picture };
  }
}

/** @param {import("./state.js").Media} media */
async function imageOf({ name, url }) {
  const image = make("img", { src: url });
  await image.decode().catch(() => {
    throw new Error(`${name} is not a picture that this browser can show. Use JPEG or PNG.`);
  });
  return image;
}

/** @type {(index: Index<any>, ready: Loaded, choice: Choice, signal: AbortSignal) => Promise<unknown>} */
async function fill(index, { model, embeddings }, { demo, lines, examples }, signal) {
  if (demo.index === "search") return index.add(lines, { name: lines, signal });
  for (const example of examples) {
    if (embeddings.has(example.url)) continue;
    embeddings.set(example.url, await model.predict(await imageOf(example), { signal }));
  }
  const label = examples.map((example) => example.label);
  return index.add(
    examples.map(({ url }) => embeddings.get(url)),
    { label, signal },
  );
}
