async function watchWorkers() {
  const workers = [];
  window.Worker = class extends Worker {
    constructor(...all) {
      super(...all);
      workers.push(this);
    }
  };
  const kill = async (model) => {
    const pending = failure(model.predict("/dist/samples/astronaut.png"));
    workers.at(-1).terminate();
    await pending;
  };
  return { workers, kill };
}

const WATCHERS = { gpus: watchGpus, engines: watchEngines };

async function watchGpus() {
  tasklib.configure({ context: "page" });
  const gpus = [],
    { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (...all) {
    const device = await requestDevice.apply(this, all);
    gpus.push(() => {
      device.destroy();
      return device.lost;
    });
    return device;
  };
  for (const { prototype } of [OffscreenCanvas, HTMLCanvasElement]) {
    const { getContext } = prototype;
    prototype.getContext = function (...all) {
      const context = getContext.apply(this, all),
        losing = context?.getExtension?.("WEBGL_lose_context");
      if (losing) gpus.push(() => context.isContextLost() || losing.loseContext());
      return context;
    };
  }
  return () => Promise.all(gpus.splice(0).map((lose) => lose()));
}

async function watchEngines() {
  tasklib.configure({ context: "page" });
  await tasklib.preload(); // Python's own WebAssembly is left alone.
  let generation = 0;
  for (const name of ["instantiate", "instantiateStreaming"]) {
    const real = WebAssembly[name];
    WebAssembly[name] = async (...all) => {
      const [made, born] = [await real(...all), generation];
      const exports = Object.fromEntries(
        Object.entries((made.instance ?? made).exports).map(([key, value]) => [
          key,
          typeof value !== "function"
            ? value
            : (...values) => {
                if (born < generation) throw new WebAssembly.RuntimeError("Aborted(on purpose)");
                return value(...values);
              },
        ]),
      );
      return made.instance ? { module: made.module, instance: { exports } } : { exports };
    };
  }
  return () => generation++;
}

async function suffer(call, harm) {
  const attempt = () => call().catch((error) => `${error.name}: ${error.message}`);
  const before = await call();
  await harm();
  const [first, after] = [await attempt(), await call()];
  const [during] = await Promise.all([attempt(), harm()]);
  await attempt();
  return { right: [before, after, await call()], either: [first, during] };
}

export async function loseEngine({ watch, ending, backend }) {
  const harm = await WATCHERS[watch]();
  const session = await tasklib.openSession(`/tiny/arithmetic${ending}`, { backend });
  const tensor = { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
  const call = async () => (await session.run({ a: tensor, b: tensor })).sum.data[5];
  return suffer(call, harm);
}

export async function loseMediaPipeTask({ watch, url }) {
  const harm = await WATCHERS[watch]();
  const model = await tasklib.load("image-classification", url, { runtime: "MediaPipe" });
  const call = async () => (await model.predict("/data/images/burger.jpg")).classes[0].className;
  return suffer(call, harm);
}

export async function killWorker() {
  const { workers } = await watchWorkers();
  const [model, closed] = [
    await tasklib.load("object-detection", "BlazeFace"),
    await tasklib.load("image-segmentation", "Selfie"),
  ];
  const url = "/dist/samples/astronaut.png";
  const pending = [model.predict(url), closed.predict(url), tasklib.load("object-detection", "BlazeFace")].map(failure);
  workers[0].terminate();
  const messages = await Promise.all(pending);
  closed.close();
  return [messages, await model.predictBatch([url, await photo(url), url]), await failure(closed.predict(url))];
}

export async function abortEverywhere({ context }) {
  tasklib.configure({ context });
  const [entry, image] = [tasklib.ObjectDetection.BlazeFace.TFLite, await photo("/dist/samples/astronaut.png")];
  const soon = (delay) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), delay);
    return { signal: controller.signal };
  };
  const aborted = [];
  for (const delay of [0, 5, 20, 60, 150, 300, 400, 400, 200, 50, 20, 5, 2])
    aborted.push(await failure(entry.load(soon(delay))));
  const models = await Promise.all(Array.from({ length: 10 }, () => entry.load()));
  for (let delay = 0; delay < 12; delay++) aborted.push(await failure(models[0].predict(image, soon(delay))));
  const results = await Promise.all(Array.from({ length: 100 }, (_, n) => models[n % 10].predict(image)));
  const closing = Array.from({ length: 20 }, () => failure(models[0].predict(image)));
  await closing[2];
  models[0].close();
  models[0].close();
  return [aborted, results, await Promise.all(closing)];
}

export async function reloadChangedModel() {
  const { kill } = await watchWorkers();
  const bytes = await (await fetch("/tiny/one_logit.onnx")).bytes();
  const url = URL.createObjectURL(new Blob([bytes]));
  const [labels, scaling] = [["cat", "dog"], { mean: 0, std: 255 }];
  const models = [
    await tasklib.load("image-classification", "/changing/", scaling),
    await tasklib.load("image-classification", url, { labels, ...scaling }),
    await tasklib.load("image-classification", bytes, { labels, ...scaling }),
  ];
  const results = () => Promise.all(models.map((model) => model.predict("/dist/samples/astronaut.png")));
  const before = await results();
  URL.revokeObjectURL(url);
  bytes.fill(0);
  labels.reverse();
  await kill(models[0]);
  return [before, await results()];
}

export async function loadAndKill() {
  const { kill } = await watchWorkers();
  window.model = await tasklib.load("object-detection", "BlazeFace");
  await kill(window.model);
}

export async function predictWithSignal() {
  return failure(window.model.predict("/dist/samples/astronaut.png", { signal: AbortSignal.timeout(100) }));
}

export async function killDuringStream() {
  const { kill } = await watchWorkers();
  const faces = await tasklib.load("object-detection", "BlazeFace");
  const sounds = await tasklib.load("audio-classification", "/data/models/yamnet.tflite", { sampleRate: 16000 });
  const messages = [];
  for (const [model, item] of [
    [faces, "/dist/samples/astronaut.png"],
    [sounds, new Float32Array(16000)],
  ]) {
    const stream = model.stream([item, item]);
    await stream.next();
    await kill(faces);
    await model.predict(item);
    messages.push(await failure(stream.next()));
  }
  return messages;
}

export async function killUnderIndex() {
  const { kill } = await watchWorkers();
  const [faces, embedder] = [await tasklib.load("object-detection", "BlazeFace"), await tasklib.load("text-embedding")];
  const index = new tasklib.Index(embedder);
  await index.add(["a refund", "a parcel"], { label: ["billing", "delivery"] });
  await index.save();
  const names = ["password"];
  await index.add(["my password"], { name: names });
  names[0] = "changed later";
  await index.remove(1);
  const before = await index.search("log in");
  await kill(faces);
  return [before, await index.search("log in"), await index.add(["more"])];
}
