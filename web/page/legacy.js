/** The options of `@tensorflow-models/tasks`, in our words. docs/migrating.md lists what differs. */

import { InputError } from "../../tasklib/host/browser/errors.js";

/** @typedef {Record<string, any>} Options */

/** @type {(name: string, harmless: (value: any) => boolean) => (value: any) => Options} */
const only = (name, harmless) => (value) => {
  if (harmless(value)) return {};
  throw new InputError(`\`${name}\` ${JSON.stringify(value)} is not supported. Leave it out.`);
};

/** @type {Record<string, (value: any, all: Options) => Options>} */
const TRANSLATIONS = {
  modelUrl: (url, { fromTFHub }) => ({
    model: fromTFHub ? `${url.replace(/\/$/, "")}/model.json?tfjs-format=file` : url,
  }),
  fromTFHub: () => ({}),
  // It writes -1 for no limit.
  maxResults: (count) => ({ maxResults: count === -1 ? 2 ** 31 - 1 : count }),
  numThreads: (count) => (count === -1 ? {} : { numThreads: count }),
  topK: (maxResults) => ({ maxResults }),
  maxNumBoxes: (maxResults) => ({ maxResults }),
  // COCO-SSD's package also passes it as the overlap at which boxes are suppressed.
  minScore: (score) => ({ scoreThreshold: score, iouThreshold: score }),
  inputRange(range) {
    const [least, most] = Array.isArray(range) ? range : [];
    if (!(least < most)) throw new InputError("`inputRange` must be the least and the most, such as [-1, 1].");
    return { mean: (-least * 255) / (most - least), std: 255 / (most - least) };
  },
  // These choose among tensors, where the models that can run have only one to choose.
  outputType: only("outputType", (type) => type !== 2),
  inputTensorIndex: only("inputTensorIndex", (index) => index <= 0),
  outputScoreTensorIndex: only("outputScoreTensorIndex", (index) => index <= 0),
  outputLabelTensorIndex: only("outputLabelTensorIndex", (index) => index < 0),
  inputTensorName: () => ({}),
  outputScoreTensorName: () => ({}),
  outputLabelTensorName: () => ({}),
};

/**
 * Where an option is given under both names, ours wins.
 * @param {Options} given
 */
export function modernise(given) {
  /** @type {Options} */
  const options = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || value === null) continue;
    if (!Object.hasOwn(TRANSLATIONS, name)) options[name] = value;
    else {
      for (const [ours, same] of Object.entries(TRANSLATIONS[name](value, given))) {
        if (ours === name || !(ours in options)) options[ours] = same;
      }
    }
  }
  return options;
}

/**
 * DeepLab's `canvas` option.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number, segmentationMap?: Uint8ClampedArray<ArrayBuffer>}} result
 */
export function paint(canvas, { width, height, segmentationMap }) {
  if (!segmentationMap || !canvas.getContext)
    throw new InputError("`canvas` takes a canvas, to draw a segmentation on.");
  Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(new ImageData(segmentationMap, width, height), 0, 0);
}
