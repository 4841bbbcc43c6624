"""ONNX in a browser, through onnxruntime-web."""

from tasklib.core.enums import Runtime
from tasklib.formats.model_file import ModelFile
from tasklib.formats.onnx import quantizes_as_it_runs
from tasklib.host.browser.javascript import to_array
from tasklib.results.base import respell
from tasklib.runtimes.browser import drivers
from tasklib.runtimes.browser.engine import BrowserEngine
from tasklib.runtimes.engine import Engine, EngineOptions, require_datatypes

_FOR_INT8 = {
    # It is off by at most 0.0005, far less than 8 bits are, and takes half the time.
    "optimization": {"enable_gelu_approximation": "1"},
    # Weights that are needed as floats are converted at load. Otherwise Whisper converts 20 million for each token.
    "session": {"disable_quant_qdq": "1"},
}


async def prepare(options: EngineOptions) -> drivers.Driver:
    return await drivers.start(Runtime.ONNX, "onnx/driver.js", options)


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    require_datatypes(model.signature, "onnxruntime-web")
    driver = await prepare(options)
    named = zip(model.external_files, model.weights, strict=True)
    external = [{"path": name, "data": to_array(content)} for name, content in named]
    extra = _FOR_INT8 if quantizes_as_it_runs(model.data) else {}
    opened = await driver.open([model.data], externalData=external, extra=extra, **respell(model.signature))
    return BrowserEngine(model.name, driver.backend, opened, model.signature)
