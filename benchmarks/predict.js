/** The page's half of predict.py: each contender behind one small interface, and the timing loop. */

/**
 * @typedef {"classify" | "detect" | "segment"} Job
 * @typedef {(image: HTMLImageElement) => Promise<string> | string} Predict gives the answer in a few words
 */

const MAX_RESULTS = 3;
const MEDIAPIPE = "/npm/@mediapipe/tasks-vision@0.10.35";
const OLD_TASKS = "/npm/@tensorflow-models/tasks@0.0.1-alpha.8/dist/tfjs-tasks.fesm.min.js";
const TASKS = { classify: "ImageClassification", detect: "ObjectDetection", segment: "ImageSegmentation" };
const PERSON = { index: 15, red: 192, green: 128, blue: 128 };

/**
 * tasklib is a drop-in for the old package, so one function serves both.
 * @param {string} url of the library
 * @returns {(job: Job, model: string, threads: number) => Promise<Predict>}
 */
const indexed = (url) => async (job, model, numThreads) => {
  const options = job === "segment" ? {} : { maxResults: MAX_RESULTS };
  const loader = (await import(url))[TASKS[job]].CustomModel.TFLite;
  // The old package can start its threads only from the page's own origin.
  if (url === OLD_TASKS) loader.packageUrls = [["/npm/@tensorflow/tfjs-tflite@0.0.1-alpha.3/dist/tf-tflite.min.js"]];
  const loaded = await loader.load({ model, numThreads, ...options });
  return async (image) => {
    const { classes, objects, segmentationMap: map, width, height } = await loaded.predict(image);
    if (!map) return (classes ?? objects)[0].className;
    const [red, green, blue] = map.subarray(4 * probe(width, height));
    return red === PERSON.red && green === PERSON.green && blue === PERSON.blue ? "person" : "other";
  };
};

/** @type {(job: Job, model: string) => Promise<Predict>} */
async function mediapipe(job, modelAssetPath) {
  const vision = await import(`${MEDIAPIPE}/vision_bundle.mjs`);
  const files = await vision.FilesetResolver.forVisionTasks(`${MEDIAPIPE}/wasm`);
  const baseOptions = { modelAssetPath };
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
  const task = await kind.createFromOptions(files, { baseOptions, maxResults: MAX_RESULTS });
  return (image) => {
    const { classifications, detections } = task[job](image);
    return (classifications ?? detections)[0].categories[0].categoryName;
  };
}

/** @type {(width: number, height: number) => number} A pixel that the published mask gives to the person. */
const probe = (width, height) => Math.floor(height * 0.7) * width + Math.floor(width * 0.25);

const CONTENDERS = {
  tasklib: indexed("/dist/tasklib.mjs"),
  "@tensorflow-models/tasks": indexed(OLD_TASKS),
  MediaPipe: mediapipe,
};

/**
 * Contenders take turns, so that a change in the machine's load falls on all alike.
 * @param {{job: Job, model: string, photo: string, expected: string, threads: number, rounds: number}} settings
 */
export async function measure({ job, model, photo, expected, threads, rounds }) {
  const image = Object.assign(new Image(), { src: photo });
  await image.decode();
  const runs = [];
  for (const [name, load] of Object.entries(CONTENDERS)) {
    runs.push({ name, predict: await load(job, model, threads), times: /** @type {number[]} */ ([]) });
  }
  const [warmUp, turn] = [2, 5];
  for (let round = -warmUp; round < rounds; round++) {
    for (const { name, predict, times } of runs) {
      // An idle thread pool spins for a while, and must not do so in the next one's time.
      await new Promise((resolve) => setTimeout(resolve, 50));
      for (let call = 0; call < turn; call++) {
        const start = performance.now();
        const answer = await predict(image);
        if (round >= 0) times.push(performance.now() - start);
        if (answer !== expected) throw new Error(`${name} answered ${answer}, not ${expected}.`);
      }
    }
  }
  return Object.fromEntries(runs.map(({ name, times }) => [name, times]));
}
