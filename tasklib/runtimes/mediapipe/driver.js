/** The driver for MediaPipe Tasks, which turns its results back into tensors. */

import { bytesOf, driverForPython } from "../browser/driver.js";
import { EngineHealth } from "../browser/health.js";
import { compile, importPackage, instantiate } from "../browser/packages.js";

/**
 * @import {Input, Output, Start} from "../browser/driver.js"
 * @typedef {(task: any, input: Input, labels: string[]) => Output[]} Run
 */

// Its boxes are whole pixels. Enlarging without smoothing leaves the network's input as it is, and makes them finer.
const BOX_PRECISION = 4;

/** @type {(shape: number[], values: ArrayLike<number>) => Output} */
function floatOutput(shape, values) {
  const bytes = bytesOf(values instanceof Float32Array ? values : Float32Array.from(values));
  return { datatype: "FP32", shape, read: () => bytes, release() {} };
}

/** @param {Input} input */
function imageData({ shape, values }) {
  const [, height, width] = shape;
  const rgb = values("UINT8");
  const image = new ImageData(width, height);
  const rgba = image.data;
  for (let from = 0, to = 0; from < rgb.length; from += 3, to += 4) {
    rgba[to] = rgb[from];
    rgba[to + 1] = rgb[from + 1];
    rgba[to + 2] = rgb[from + 2];
    rgba[to + 3] = 255;
  }
  return image;
}

/** @param {{classifications: {categories: {index: number, score: number}[]}[]}} result */
function scoreOutputs({ classifications }) {
  const { categories } = classifications[0];
  const row = new Float32Array(categories.length);
  for (const { index, score } of categories) row[index] = score;
  return [floatOutput([1, row.length], row)];
}

/** @type {Run} */
function detect(task, input, labels) {
  const image = imageData(input);
  const small = new OffscreenCanvas(image.width, image.height);
  small.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  const large = new OffscreenCanvas(image.width * BOX_PRECISION, image.height * BOX_PRECISION);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    large.getContext("2d", { willReadFrequently: true })
  );
  context.imageSmoothingEnabled = false;
  context.drawImage(small, 0, 0, large.width, large.height);

  /** @type {{boundingBox: Record<string, number>, categories: any[]}[]} */
  const found = task.detect(large).detections;
  const corners = found.flatMap(({ boundingBox: { originX: x, originY: y, width, height } }) =>
    [x, y, x + width, y + height].map((edge) => edge / BOX_PRECISION),
  );
  const best = found.map(({ categories }) => categories[0]);
  const classes = best.map(({ index, categoryName }) => (index < 0 ? labels.indexOf(categoryName) : index));
  const confidences = best.map(({ score }) => score);
  const count = found.length;
  return [
    floatOutput([1, count, 4], corners),
    floatOutput([1, count], classes),
    floatOutput([1, count], confidences),
    floatOutput([1], [count]),
  ];
}

/** @type {Run} */
function segment(task, input) {
  const result = task.segment(imageData(input));
  const masks = result.confidenceMasks;
  const { width, height } = masks[0];
  const grid = new Float32Array(width * height * masks.length);
  for (let channel = 0; channel < masks.length; channel++) {
    const plane = masks[channel].getAsFloat32Array();
    for (let pixel = 0; pixel < plane.length; pixel++) grid[pixel * masks.length + channel] = plane[pixel];
  }
  result.close();
  return [floatOutput([1, height, width, masks.length], grid)];
}

/** @type {Run} */
const classifyImage = (task, input) => scoreOutputs(task.classify(imageData(input)));

/** @type {Run} */
const classifyText = (task, input) => scoreOutputs(task.classify(input.values("BYTES")[0]));

// Python applies the caller's limits, which can change with every call. So MediaPipe is asked to hold little back.
const EVERY_SCORE = { scoreThreshold: -1e30 };

/** @type {Record<string, {className: string, options: object, run: Run}>} */
const TASKS = {
  "image-classification": { className: "ImageClassifier", options: EVERY_SCORE, run: classifyImage },
  "object-detection": { className: "ObjectDetector", options: { scoreThreshold: 0.05 }, run: detect },
  "image-segmentation": { className: "ImageSegmenter", options: { outputConfidenceMasks: true }, run: segment },
  "nl-classification": { className: "TextClassifier", options: EVERY_SCORE, run: classifyText },
  "sentiment-detection": { className: "TextClassifier", options: EVERY_SCORE, run: classifyText },
};

/** @type {Start} */
export async function start(scripts, binary) {
  const [compiled, mediapipe, glue] = await Promise.all([compile(binary), ...scripts.map(importPackage)]);

  return driverForPython(new EngineHealth(), {
    /** @param {{task: string, labels: string[]}} settings */
    async open(modelAssetBuffer, settings) {
      const { className, options, run } = TASKS[settings.task];
      // Each task consumes this global, and an empty loader path makes it take ours.
      const ModuleFactory = () => instantiate(glue.default, compiled, { print() {}, printErr() {} });
      Object.assign(globalThis, { ModuleFactory });
      const canvas = className === "TextClassifier" ? undefined : new OffscreenCanvas(1, 1);
      const task = await mediapipe[className].createFromOptions(
        { wasmLoaderPath: "" },
        { ...options, canvas, baseOptions: { modelAssetBuffer, delegate: "CPU" } },
      );
      const health = new EngineHealth();
      const gl = canvas?.getContext("webgl2");
      if (gl) health.watchContext(gl);
      return {
        health,
        async run([input]) {
          try {
            return run(task, input, settings.labels);
          } catch (error) {
            // Its graph stays failed after any error.
            health.lose(`MediaPipe failed (${/** @type {Error} */ (error)?.message ?? error})`);
            throw error;
          }
        },
        close() {
          task.close();
          gl?.getExtension("WEBGL_lose_context")?.loseContext(); // A page may have only a few contexts at once.
        },
      };
    },
  });
}
