"""ONNX in a browser, through onnxruntime-web."""

from tasklib.enums import Runtime
from tasklib.formats.model_file import ModelFile
from tasklib.results import respell
from tasklib.runtimes import browser
from tasklib.runtimes.browser_engine import BrowserEngine
from tasklib.runtimes.engine import Engine, EngineOptions, require_datatypes


async def prepare(options: EngineOptions) -> browser.Driver:
    return await browser.start(Runtime.ONNX, "onnx.js", options)


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    require_datatypes(model.signature, "onnxruntime-web")
    driver = await prepare(options)
    opened = await driver.open(model.data, **respell(model.signature))
    return BrowserEngine(model.name, driver.backend, opened, model.signature)
