export async function threeBackendsAtOnce({ graph, layers }) {
  tasklib.configure({ context: "page" });
  const { CustomModel, MobileNet } = tasklib.ImageClassification;
  const [graphModel, layersModel, session] = await Promise.all([
    CustomModel.TFJS.load({ ...graph, backend: "wasm" }),
    MobileNet.TFJS.load({ ...layers, backend: "webgl" }),
    tasklib.openSession("/tiny/arithmetic/model.json", { backend: "cpu" }),
  ]);
  const worked = new Set();
  for (const kernel of window._tfGlobals_tasklib0.get("kernelRegistry").values()) {
    const { kernelFunc, backendName } = kernel;
    kernel.kernelFunc = (call) => {
      const [rows, width, more] = Object.values(call.inputs)[0]?.shape ?? [];
      if (rows <= 2 && !more && [3, 1000, 1001].includes(width)) worked.add(`${width} on ${backendName}`);
      return kernelFunc(call);
    };
  }
  const best = async (model) => (await model.predict("/data/images/burger.jpg")).classes[0].className;
  const tensor = { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
  const sum = async () => (await session.run({ a: tensor, b: tensor })).sum.data[5];
  const answers = await Promise.all([1, 2, 3].flatMap(() => [best(graphModel), best(layersModel), sum()]));
  return [[graphModel, layersModel, session].map((model) => model.backend), answers, [...worked].sort()];
}

export async function askForBackends() {
  const open = (file, backend) => failure(tasklib.openSession(`/tiny/arithmetic${file}`, { backend }));
  return Promise.all([
    open(".tflite", "webgpu"),
    open(".onnx", "webgpu"),
    open(".onnx", "cuda"),
    open("/model.json", "webgpu"),
    open("/model.json", "webgl"),
    open("/model.json", "wasm"),
    failure(tasklib.ImageSegmentation.Deeplab.MediaPipe.load({ model: "/tiny/arithmetic.tflite" })),
  ]);
}

export async function automaticBackend({ renderer }) {
  tasklib.configure({ context: "page" });
  const { prototype } = WebGL2RenderingContext,
    { getParameter } = prototype;
  prototype.getParameter = function (name) {
    return (name === 0x9246 && renderer) || getParameter.call(this, name);
  };
  return (await tasklib.openSession("/tiny/arithmetic/model.json")).backend;
}

export async function olderTfjs({ options }) {
  const model = await tasklib.ImageClassification.CustomModel.TFJS.load(options);
  return (await model.predict("/data/images/burger.jpg")).classes[0].className;
}

export async function watchRequests() {
  tasklib.configure({ context: "page" });
  const policy = { httpEquiv: "Content-Security-Policy", content: "connect-src 'self' blob:" };
  document.head.append(Object.assign(document.createElement("meta"), policy));
  globalThis.refused = [];
  addEventListener("securitypolicyviolation", (event) => window.refused.push(event.blockedURI));
}

export async function severalMediaPipeTasks({ context, jobs }) {
  tasklib.configure({ context });
  return Promise.all(
    jobs.map(async ([task, file, { image, text }]) => {
      const model = await tasklib.load(task, `/data/${file}`, {
        runtime: "MediaPipe",
        ...(text && { lowercase: false }),
      });
      const options = task === "object-detection" ? { maxResults: 4 } : {};
      return model.predict(text ?? `/data/images/${image}`, options).finally(() => model.close());
    }),
  );
}

export async function sessionsAndRemote({ kserve }) {
  const tensor = { data: Float32Array.of(1, 2, 3), shape: [1, 3] };
  const headers = { Authorization: "Bearer sesame" };
  const session = await tasklib.openSession(`${kserve}/free?secured`, { headers });
  const { sum } = await session.run({ a: tensor, b: tensor });
  const reshape = await tasklib.openSession("/tiny/reshape-INT64.onnx");
  const { y } = await reshape.run({ x: { data: new BigInt64Array(6).fill(2n ** 62n + 1n), shape: [2, 3] } });
  return [
    sum,
    [String(y.data[5]), y.shape],
    await failure(tasklib.openSession(`${kserve}/free?secured`)),
    await failure(reshape.run({ x: tensor })),
  ];
}
