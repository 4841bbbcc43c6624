import { findFace } from "../support/pages.js";

export async function failureOfLoad() {
  return failure(tasklib.ObjectDetection.BlazeFace.TFLite.load());
}

export async function openFaulty({ urls }) {
  await Promise.all(["TFLite", "ONNX", "TFJS"].map((runtime) => tasklib.preload({ runtime })));
  return Promise.all(
    urls.map((url) => failure(tasklib.openSession(url, url.includes("stall") ? { timeout: 0.2 } : {}))),
  );
}

export async function loadAndListCache({ model }) {
  await tasklib.ObjectDetection.BlazeFace.TFLite.load({ model });
  return tasklib.listCache();
}

export async function visitAgain({ url }) {
  const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: location }));
  await new Promise((resolve) => (frame.onload = resolve));
  const model = await frame.contentWindow.tasklib.ObjectDetection.BlazeFace.TFLite.load({ model: url });
  return model.predict(await photo("/dist/samples/astronaut.png"));
}

export async function findInTwoTabs() {
  const frames = [1, 2].map(() =>
    document.body.appendChild(Object.assign(document.createElement("iframe"), { src: location })),
  );
  await Promise.all(frames.map((frame) => new Promise((resolve) => (frame.onload = resolve))));
  return Promise.all(frames.map((frame) => findFace({ library: frame.contentWindow.tasklib })));
}

export async function damageCache() {
  await tasklib.listCache(); // It waits for the writes.
  const cache = await caches.open("tasklib-v1");
  for (const key of await cache.keys()) {
    const entry = await cache.match(key),
      bytes = await entry.bytes();
    bytes[bytes.length >> 1] ^= 1;
    await cache.put(key, new Response(bytes, entry));
  }
}

export async function writeLayout1({ path }) {
  const bytes = await (await fetch(path)).bytes();
  const sha256 = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
  const headers = {
    tasklib: encodeURIComponent(JSON.stringify({ url: path, size: bytes.length, sha256, validator: "" })),
  };
  await (await caches.open("tasklib-v1")).put(`https://tasklib.invalid/${sha256}`, new Response(bytes, { headers }));
}

export async function findWithoutStorage({ fault }) {
  if (fault === "full") Cache.prototype.put = () => Promise.reject(new DOMException("full", "QuotaExceededError"));
  else Object.defineProperty(globalThis, "caches", { value: undefined });
  return findFace({ context: "page" });
}

export async function labelsBeside() {
  return (await tasklib.load("image-classification", "one_logit.onnx", { labels: "labels.txt", mean: 0, std: 1 }))
    .labels;
}

export async function labelsOfFolder({ url }) {
  const model = await tasklib.load("image-classification", url, { mean: 0, std: 255 });
  return model.labels;
}

export async function loadUnderLimit({ size }) {
  const load = (name) => tasklib.openSession(`/${name}.onnx`);
  await load("a");
  for (const name of "bcdb") (await load(name)).close();
  const before = await tasklib.listCache();
  tasklib.configure({ cacheLimit: before.reduce((sum, file) => sum + file.size, 0) - size });
  await load("e");
  const after = (await tasklib.listCache()).map(({ url }) => url);
  return [after.filter((url) => url.endsWith(".onnx")), after.length === before.length - 1];
}
