export async function askUsersWorker(query) {
  const worker = new Worker(`/app/worker.js?${new URLSearchParams(query)}`, { type: "module" });
  return new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
  });
}

export async function progressAndAbort() {
  const entry = tasklib.ObjectDetection.BlazeFace.TFLite;
  const controller = new AbortController();
  const aborted = await failure(entry.load({ signal: controller.signal, onProgress: () => controller.abort() }));
  const reports = [];
  await entry.load({ onProgress: (report) => reports.push(report) });
  return [aborted, reports];
}

export async function abortMidway({ model }) {
  tasklib.configure({ context: "page" }); // The driver does not see a worker's console.
  await tasklib.preload({ task: "image-classification", runtime: "TFLite" });
  const controller = new AbortController();
  const onProgress = ({ file }) => file.endsWith(model) && controller.abort();
  const aborted = await failure(tasklib.load("image-classification", model, { signal: controller.signal, onProgress }));
  await tasklib.load("object-detection", "BlazeFace"); // By now, the download has stopped.
  return aborted;
}

export async function inspectResult() {
  const model = await tasklib.ImageSegmentation.Selfie.TFLite.load();
  const result = structuredClone(await model.predict("/dist/samples/astronaut.png"));
  new ImageData(result.segmentationMap, result.width, result.height);
  return { mask: result.mask.constructor.name, backend: model.backend, shape: model.signature.inputs[0].shape };
}

export async function isAliased() {
  return window.tfTask === tasklib;
}

export async function namesOfModels(filter) {
  return tasklib.listModels(filter).map(({ name }) => name);
}

export async function loadWithTimeouts() {
  return Promise.all([0.2, 30].map((timeout) => failure(tasklib.load("object-detection", "BlazeFace", { timeout }))));
}

export async function countThreads({ model, context }) {
  tasklib.configure({ context });
  const session = await tasklib.openSession(`/tiny/${model}`, { numThreads: 9999 });
  const tensor = { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
  return (await session.run({ a: tensor, b: tensor })).sum.data[5];
}

export async function predictFromDisk({ url }) {
  const model = await tasklib.load("object-detection", "BlazeFace");
  return [await model.predict(url), await failure(model.predict("photo.png"))];
}

export async function loadInOldBrowser() {
  delete AbortSignal.any;
  return failure(tasklib.load("object-detection", "BlazeFace"));
}

export async function loadThreeDetectors() {
  await Promise.all([1, 2, 3].map(async () => (await tasklib.ObjectDetection.BlazeFace.TFLite.load()).cached));
}

export async function loadSegmenter() {
  await tasklib.ImageSegmentation.Selfie.TFLite.load();
}

export async function beginLoading({ url }) {
  if (url) tasklib.load("object-detection", url);
  else tasklib.ObjectDetection.BlazeFace.TFLite.load();
}

export async function failureOfLoad() {
  return failure(tasklib.ObjectDetection.BlazeFace.TFLite.load());
}

export async function fetchedByThePage() {
  return performance.getEntriesByType("resource").map(({ name }) => name);
}

export async function scriptsOfTflite() {
  return tasklib.dependencyPackages("TFLite", "wasm").flat();
}

export async function failureOfTask({ task }) {
  return failure(tasklib.load(task));
}
