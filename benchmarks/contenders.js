/** Each library's picture tasks behind one small interface. */

import { library } from "./timing.js";

/**
 * @typedef {"classify" | "detect" | "segment"} Job
 * @typedef {{job: Job, model: string, photo: string, expected: string, threads: number, maxResults?: number}} Case
 * @typedef {(image: HTMLImageElement) => Promise<string> | string} Predict gives the answer in a word
 */

const TASKS = { classify: "ImageClassification", detect: "ObjectDetection", segment: "ImageSegmentation" };
const PERSON = { index: 15, color: "192,128,128" };

/** @type {(width: number, height: number) => number} A pixel that the published mask gives to the person. */
const probe = (width, height) => Math.floor(height * 0.7) * width + Math.floor(width * 0.25);

/** @type {(found: any[]) => any} The old package sorts its classes only when it is given a limit. */
const best = (found) => found.reduce((leader, other) => (other.score > leader.score ? other : leader));

/** @type {(result: any) => string} tasklib is a drop-in for the old package, so one function reads both. */
export function answer({ classes, objects, segmentationMap: map, width, height }) {
  if (!map) return best(classes ?? objects).className;
  const at = 4 * probe(width, height);
  return String(map.subarray(at, at + 3)) === PERSON.color ? "person" : "other";
}

/** @type {(index: any, settings: Case) => Promise<any>} */
export const load = (index, { job, model, threads, maxResults }) =>
  index[TASKS[job]].CustomModel.TFLite.load({ model, numThreads: threads, ...(maxResults && { maxResults }) });

/** @type {(settings: Case) => Promise<Predict>} */
export async function old(settings) {
  const index = await library("/old/dist/tfjs-tasks.fesm.min.js");
  // It can start its threads only from the page's own origin.
  index[TASKS[settings.job]].CustomModel.TFLite.packageUrls = [["/old-runtime/dist/tf-tflite.min.js"]];
  const model = await load(index, settings);
  return async (image) => answer(await model.predict(image));
}

/** @type {(settings: Case) => Promise<Predict>} */
export async function mediapipe({ job, model, maxResults }) {
  const vision = await library("/mediapipe/vision_bundle.mjs");
  const files = await vision.FilesetResolver.forVisionTasks("/mediapipe/wasm");
  const baseOptions = { modelAssetPath: model };
  if (job === "segment") {
    const options = { baseOptions, outputCategoryMask: true, outputConfidenceMasks: false };
    const segmenter = await vision.ImageSegmenter.createFromOptions(files, options);
    return (image) => {
      const { categoryMask: mask } = segmenter.segment(image);
      const found = mask.getAsUint8Array()[probe(mask.width, mask.height)];
      mask.close();
      return found === PERSON.index ? "person" : "other";
    };
  }
  const kind = job === "classify" ? vision.ImageClassifier : vision.ObjectDetector;
  const task = await kind.createFromOptions(files, { baseOptions, ...(maxResults && { maxResults }) });
  return (image) => {
    const { classifications, detections } = task[job](image);
    return (classifications ?? detections)[0].categories[0].categoryName;
  };
}

/** @type {(settings: Pick<Case, "model" | "threads">) => Promise<() => Promise<void>>} The network alone, on a tensor that is ready. */
export async function bare({ model: url, threads }) {
  const litert = await library("/litert/dist/index.js");
  await litert.loadLiteRt("/litert/wasm/", { threads: crossOriginIsolated });
  const options = { accelerator: "wasm", cpuOptions: { numThreads: threads } };
  const model = await litert.loadAndCompile(url.includes("ssd") ? "/sized-ssd.tflite" : url, options);
  const [{ dtype, shape }] = model.getInputDetails();
  const kind = dtype === "uint8" ? Uint8Array : dtype === "int32" ? Int32Array : Float32Array;
  const input = new litert.Tensor(
    new kind(shape.reduce((/** @type {number} */ a, /** @type {number} */ b) => a * b)).fill(1),
    shape,
  );
  return async () => {
    for (const output of await model.run([input])) output.delete();
  };
}
