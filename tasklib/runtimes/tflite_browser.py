"""TFLite in a browser, through LiteRT.js."""

from tasklib.enums import Runtime
from tasklib.errors import ModelError, listed
from tasklib.formats.model_file import ModelFile
from tasklib.formats.tflite_graph import Graph
from tasklib.results import respell
from tasklib.runtimes import browser
from tasklib.runtimes.engine import Engine, EngineOptions

# LiteRT.js compiles a model with any other, and fails only once it runs.
_CUSTOM_OPERATORS = {
    *("TFLite_Detection_PostProcess", "AudioSpectrogram", "Mfcc", "NumericVerify"),
    *("Convolution2DTransposeBias", "MaxPoolingWithArgmax2D", "MaxUnpooling2D"),
}


async def prepare(options: EngineOptions) -> browser.Driver:
    return await browser.start(Runtime.TFLITE, "tflite.js", options)


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    driver = await prepare(options)
    graph = Graph(model.data)
    if unknown := [name for name in graph.custom_operators if name not in _CUSTOM_OPERATORS]:
        raise ModelError(f"it needs {listed(unknown)}, which LiteRT.js lacks. Export it with built-in operators.")
    # LiteRT.js sizes its outputs from the file. With the detection operator's left empty,
    # it overruns them, which can corrupt it for every later model.
    data = graph.with_shapes(graph.detection_shapes)
    opened = await driver.open(data, **respell(graph.signature))
    return browser.BrowserEngine(model.name, driver, opened, graph.signature)
