"""The pages that the browser tests open, and the scripts that several of them run."""

from tasklib.results import camel_case

BLANK = b'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>'
HELPERS = b"""<script>
  async function photo(src) {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    return image;
  }
  var failure = (promise) => promise.then(() => "no error", (error) => `${error.name}: ${error.message}`);
</script>"""
SCRIPT_TAG = BLANK + HELPERS + b'<script src="/dist/tasklib.js"></script>'

FIND_FACE = """
    const model = await tasklib.ObjectDetection.BlazeFace.TFLite.load();
    return model.predict(await photo("/dist/samples/astronaut.png"));
"""
LITERT = "/dist/npm/@litertjs/core@2.5.3"
FACE_MODEL = "/dist/npm/@mediapipe/face_detection@0.4.1646425229/face_detection_short_range.tflite"

COLOURS = """
    const options = { labels: ["red", "green", "blue"], mean: 0, std: 255, activation: "none" };
    const model = await tasklib.load("image-classification", "/tiny/colours/", options);
    const colours = async (source) => {
      const { classes } = await model.predict(source);
      return options.labels.map((name) => classes.find((found) => found.className === name).score);
    };
    const thrice = async (source) => [await colours(source), await colours(source), await colours(source)];
"""
"""Needs the `tiny` fixture. Its model gives a picture's mean red, green and blue."""

WAIT = "while (!document.body?.innerText.includes(text)) await new Promise((resolve) => setTimeout(resolve, 50))"

PYTHON_IN_PAGE = """
    let module; // Pyodide sets this property on its Emscripten module as it starts.
    Object.defineProperty(Object.prototype, "pyproxy_alloc_map", {
      configurable: true,
      set(value) { module = Object.defineProperty(this, "pyproxy_alloc_map", { value }); },
    });
    tasklib.configure({ context: "page" });
    await tasklib.preload();
    const [python, heapSize] = [module.API.public_api, () => module.HEAPU8.length];
"""
"""Starts Python in the page, with a way into it."""


def in_camel_case(options):
    return {camel_case(name): value for name, value in options.items()}
