export async function findInPage({ url }) {
  tasklib.configure({ context: "page" });
  return (await tasklib.load("object-detection", "BlazeFace")).predict(url);
}

export async function streamSound({ yamnet, clip }) {
  tasklib.configure({ context: "worker" });
  const segments = [];
  for await (const result of (await tasklib.load("audio-classification", yamnet)).stream(clip)) {
    segments.push(...result.segments);
  }
  return { segments };
}

export async function failureOfLoad() {
  return tasklib.load("object-detection", "BlazeFace").catch(String);
}

export async function askBackground() {
  return new Promise((resolve) => globalThis.chrome.runtime.connect().onMessage.addListener(resolve));
}

export async function sumOnGpu() {
  const session = await tasklib.openSession("/tiny/arithmetic.onnx", { backend: "webgpu" });
  const tensor = { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
  return (await session.run({ a: tensor, b: tensor })).sum.data[5];
}

export async function dropServiceWorkers() {
  for (const registration of await navigator.serviceWorker.getRegistrations()) await registration.unregister();
}
