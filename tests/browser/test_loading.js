export async function findInNewFrame() {
  const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: location }));
  await new Promise((resolve) => (frame.onload = resolve));
  const model = await frame.contentWindow.tasklib.load("object-detection", "BlazeFace");
  return model.predict("/dist/samples/astronaut.png");
}

export async function cachedWithFullStorage() {
  tasklib.configure({ context: "page" });
  Cache.prototype.put = () => Promise.reject(new DOMException("full", "QuotaExceededError"));
  return (await tasklib.load("object-detection", "BlazeFace")).cached;
}

export async function configureDuringLoad() {
  const first = tasklib.load("object-detection", "BlazeFace");
  tasklib.configure({ cdn: "/elsewhere/" });
  const second = failure(tasklib.load("image-segmentation", "Selfie"));
  return [await (await first).predict("/dist/samples/astronaut.png"), await second];
}

export async function embedBothWays() {
  const options = { model: "/hosts/s3/encoder/" };
  const models = [tasklib.load("text-embedding", "MiniLM", options), tasklib.TextEmbedding.MiniLM.ONNX.load(options)];
  return Promise.all(models.map(async (model) => (await model).predict("cafe")));
}

export async function classifyUnreliableUrls({ yamnet }) {
  (await tasklib.load("audio-classification", yamnet)).close();
  const model = await tasklib.load("audio-classification", yamnet, { timeout: 1 });
  return [await model.predict("/flaky.wav"), await failure(model.predict("/stalled.wav"))];
}
