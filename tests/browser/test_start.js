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

export async function useLeftOutModule() {
  const { python } = await pythonInPage();
  return failure((async () => python.runPython("import numpy; numpy.linalg.norm([3, 4])"))());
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

export async function countStreamedCompiles() {
  tasklib.configure({ context: "page" });
  const [streamed, { compileStreaming }] = [[], WebAssembly];
  WebAssembly.compileStreaming = (response) => {
    streamed.push(response.url);
    return compileStreaming(response);
  };
  await tasklib.preload();
  await tasklib.listCache();
  return streamed.length;
}
