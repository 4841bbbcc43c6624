async function shortCall() {
  const faces = await tasklib.load("object-detection", "BlazeFace");
  const url = "/dist/samples/astronaut.png";
  return { faces, url };
}

export async function passTiles({ source }) {
  const { faces, url } = await shortCall();
  const [enlarger, controller] = [await tasklib.load("super-resolution"), new AbortController()];
  const input = source === "img" ? await photo(url) : url;
  let done = 0;
  await new Promise((resolve) => {
    const onProgress = () => resolve(done++);
    enlarger.predict(url, { tileSize: 80, onProgress, signal: controller.signal }).catch(() => {});
  });
  const [before, result] = [done, await faces.predict(input)];
  controller.abort();
  return [done - before, result];
}

export async function passWindows({ file }) {
  tasklib.configure({ context: "page" });
  const { faces, url } = await shortCall();
  const texts = await tasklib.load("nl-classification", { labels: ["a river", "a bank"] });
  const segmenter = await tasklib.load("image-segmentation", `/data/${file}`);
  await Promise.all([texts.predict("warm"), faces.predict(url)]);
  let steps = 0;
  const { parse } = JSON;
  JSON.parse = (text, ...rest) => {
    steps += /^\[(1, 256|1, 257, 257, 3)\]$/.test(text);
    return parse(text, ...rest);
  };
  const counts = [];
  for (const begin of [
    (signal) => texts.predict("The river runs past the old mill. ".repeat(14_000), { signal }),
    async (signal) => segmenter.predictBatch(Array(500).fill(await photo(url)), { signal }),
  ]) {
    const [controller, start] = [new AbortController(), steps];
    const ended = begin(controller.signal).catch(() => {});
    while (steps < start + 2) await new Promise((resolve) => setTimeout(resolve, 20));
    const before = steps;
    await faces.predict(url);
    counts.push(steps - before);
    controller.abort();
    await ended;
  }
  return counts;
}

export async function decodeCrowd() {
  tasklib.configure({ context: "page" });
  const { faces, url } = await shortCall();
  const [blob, { close }, create] = [await (await fetch(url)).blob(), ImageBitmap.prototype, createImageBitmap];
  let [open, most] = [0, 0];
  window.createImageBitmap = (...all) => {
    most = Math.max(most, ++open);
    return create(...all);
  };
  ImageBitmap.prototype.close = function () {
    open--;
    close.call(this);
  };
  await Promise.all(Array.from({ length: 40 }, () => faces.predict(blob)));
  return most;
}

export async function countTensors({ folder }) {
  tasklib.configure({ context: "page" });
  const counts = [];
  for (let round = 0; round < 3; round++) {
    (await tasklib.openSession(`/data/tfjs/${folder}/model.json`)).close();
    await new Promise((resolve) => setTimeout(resolve, 200));
    counts.push(window._tfengine_tasklib0.state.numTensors);
  }
  return counts;
}
