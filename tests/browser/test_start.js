import { findFace, pythonInPage } from "../support/pages.js";

export async function warningsOfStart() {
  const warnings = [];
  console.warn = (text) => warnings.push(text);
  await findFace({ context: "page" });
  return warnings;
}

export async function runPython({ code }) {
  const { python } = await pythonInPage();
  return python.runPython(code);
}

export async function preload(options) {
  await tasklib.preload(options);
}

export async function failureOfPreload() {
  return failure(tasklib.preload());
}

export async function failureOfSession({ url }) {
  return failure(tasklib.openSession(url));
}

export async function refetch({ url }) {
  await (await fetch(url, { cache: "reload" })).blob();
}

export async function startRuntimes() {
  tasklib.configure({ context: "page" });
  tasklib.load("nl-classification");
  tasklib.load("super-resolution", { backend: "wasm" });
  while (performance.getEntriesByName("tasklib: runtime ready").length < 2)
    await new Promise((resolve) => setTimeout(resolve, 50));
}

export async function heapAroundLoad({ given }) {
  const { heapSize } = await pythonInPage();
  const [url, before] = ["/minilm/onnx/model_quantized.onnx", heapSize()];
  await tasklib.openSession(given === "url" ? url : await (await fetch(url)).blob());
  return [before, heapSize(), (await (await fetch(url)).blob()).size];
}

export async function streamedCompiles() {
  tasklib.configure({ context: "page" });
  const [streamed, { compileStreaming }] = [[], WebAssembly];
  WebAssembly.compileStreaming = (response) => {
    streamed.push(response.url);
    return compileStreaming(response);
  };
  await tasklib.preload({ runtime: "TFLite" });
  await tasklib.listCache();
  return streamed;
}
