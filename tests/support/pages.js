/** What several tests do in a page. The page itself has `tasklib`, and `photo` and `failure` from page_helpers.js. */

export async function findFace({ library = tasklib, ...settings } = {}) {
  library.configure(settings);
  const model = await library.ObjectDetection.BlazeFace.TFLite.load();
  return model.predict(await photo("/dist/samples/astronaut.png"));
}

export async function waitForText({ text }) {
  while (!document.body?.innerText.includes(text)) await new Promise((resolve) => setTimeout(resolve, 50));
}

/** Needs the `tiny` fixture. Its model gives a picture's mean red, green and blue. */
export async function colourModel() {
  const options = { labels: ["red", "green", "blue"], mean: 0, std: 255, activation: "none" };
  const model = await tasklib.load("image-classification", "/tiny/colours/", options);
  const colours = async (source) => {
    const { classes } = await model.predict(source);
    return options.labels.map((name) => classes.find((found) => found.className === name).score);
  };
  const thrice = async (source) => [await colours(source), await colours(source), await colours(source)];
  return { model, colours, thrice };
}

/** Starts Python in the page, with a way into it. */
export async function pythonInPage() {
  let module; // Pyodide sets this property on its Emscripten module as it starts.
  Object.defineProperty(Object.prototype, "pyproxy_alloc_map", {
    configurable: true,
    set(value) {
      module = Object.defineProperty(this, "pyproxy_alloc_map", { value });
    },
  });
  tasklib.configure({ context: "page" });
  await tasklib.preload();
  return { python: module.API.public_api, heapSize: () => module.HEAPU8.length };
}
