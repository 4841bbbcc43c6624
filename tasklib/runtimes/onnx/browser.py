"""ONNX in a browser, through onnxruntime-web."""

from tasklib.enums import Runtime
from tasklib.formats.model_file import ModelFile
from tasklib.host.browser.javascript import to_array
from tasklib.results import respell
from tasklib.runtimes.browser import drivers
from tasklib.runtimes.browser.engine import BrowserEngine
from tasklib.runtimes.engine import Engine, EngineOptions, require_datatypes


async def prepare(options: EngineOptions) -> drivers.Driver:
    return await drivers.start(Runtime.ONNX, "onnx/driver.js", options)


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    require_datatypes(model.signature, "onnxruntime-web")
    driver = await prepare(options)
    named = zip(model.external_files, model.weights, strict=True)
    external = [{"path": name, "data": to_array(content)} for name, content in named]
    opened = await driver.open([model.data], externalData=external, **respell(model.signature))
    return BrowserEngine(model.name, driver.backend, opened, model.signature)
