"""TensorFlow.js, for graph and Layers models."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from tasklib.core.enums import Runtime
from tasklib.core.tensors import Signature, TensorSpec
from tasklib.formats.keras3 import as_keras2
from tasklib.formats.model_file import ModelFile
from tasklib.formats.tfjs import is_layers
from tasklib.results.base import respell
from tasklib.runtimes.browser import drivers
from tasklib.runtimes.browser.engine import BrowserEngine
from tasklib.runtimes.engine import Engine, EngineOptions
from tasklib.runtimes.packages import TFJS_CONVERTER, TFJS_LAYERS


async def prepare(options: EngineOptions) -> drivers.Driver:
    return await drivers.start(Runtime.TFJS, "tfjs/driver.js", options)


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    driver = await prepare(options)
    description = bytes(model.data)
    parsed = json.loads(description)
    layers = is_layers(parsed)
    if layers:
        description = json.dumps(as_keras2(parsed)).encode()
    loader = await drivers.fetch_package(TFJS_LAYERS if layers else TFJS_CONVERTER, options)
    opened = await driver.open(model.weights, loader=loader, description=description, **respell(model.signature))
    signature = model.signature
    if layers:  # Only TFJS can work out the outputs of a Layers model.
        found = (await opened.ensure_loaded()).signature.to_py()
        signature = Signature(_specs(found["inputs"]), _specs(found["outputs"]))
    return BrowserEngine(model.name, driver.backend, opened, signature)


def _specs(tensors: Iterable[Mapping[str, Any]]) -> tuple[TensorSpec, ...]:
    return tuple(TensorSpec(tensor["name"], tensor["datatype"], tuple(tensor["shape"])) for tensor in tensors)
