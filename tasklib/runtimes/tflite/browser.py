"""TFLite in a browser, through LiteRT.js."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tasklib.core.content import Content
from tasklib.core.enums import Runtime
from tasklib.core.errors import BackendError, ModelError, listed
from tasklib.core.tensors import Array, Shape, Signature, TensorSpec
from tasklib.formats.model_file import ModelFile
from tasklib.formats.schemas.tflite import BUILT_MARK
from tasklib.formats.tflite_editing import edited, guarded, measure_of, pruned
from tasklib.formats.tflite_graph import Graph
from tasklib.results.base import respell
from tasklib.runtimes.browser import drivers
from tasklib.runtimes.browser.engine import BrowserEngine
from tasklib.runtimes.engine import Engine, EngineOptions, Held, require_datatypes

_CUSTOM_OPERATORS = {
    "AudioSpectrogram",
    "Convolution2DTransposeBias",
    "MaxPoolingWithArgmax2D",
    "MaxUnpooling2D",
    "Mfcc",
    "NumericVerify",
    "TFLite_Detection_PostProcess",
}
"""The custom operators that LiteRT.js has. It compiles a model with any other, and fails only once that runs."""


async def prepare(options: EngineOptions) -> drivers.Driver:
    return await drivers.start(Runtime.TFLITE, "tflite/driver.js", options)


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    driver = await prepare(options)
    graph = Graph(model.data)
    if unknown := [name for name in graph.custom_operators if name not in _CUSTOM_OPERATORS]:
        raise ModelError(f"it needs {listed(unknown)}, which LiteRT.js lacks. Export it with built-in operators.")
    require_datatypes(graph.signature, "LiteRT.js", lacking=["BYTES"])
    if driver.backend != "wasm" and graph.attachment(BUILT_MARK):
        raise BackendError(f"A model that is built from a checkpoint cannot run on {driver.backend!r}. Choose wasm.")
    has_fixed_inputs, has_fixed_outputs = (
        all(spec.element_count is not None for spec in specs)
        for specs in (graph.signature.inputs, graph.signature.outputs)
    )
    if has_fixed_outputs and not has_fixed_inputs and driver.backend == "wasm" and not graph.detection_shapes:
        with suppress(ModelError):  # The file may be wrong about its outputs even at its declared sizes.
            opened = await driver.open(guarded(graph), **respell(graph.signature), resizes=True)
            resizing = BrowserEngine(model.name, driver.backend, opened, graph.signature)
            return _ResizingEngine(driver, model.name, graph, resizing)
    # LiteRT.js sizes its outputs from the file. With the detection operator's left empty,
    # it overruns them, which can corrupt it for every later model.
    pieces = edited(graph, graph.detection_shapes) if graph.detection_shapes else [model.data]
    opened = await driver.open(pieces, **respell(graph.signature))
    if has_fixed_inputs and has_fixed_outputs:
        return _FixedEngine(driver, model.name, graph, opened)
    opened.close()  # It has shown that the model loads on this backend.
    return _ResizingEngine(driver, model.name, graph, None)


async def _open(driver: drivers.Driver, name: str, pieces: Sequence[Content], signature: Signature) -> Engine:
    return BrowserEngine(name, driver.backend, await driver.open(pieces, **respell(signature)), signature)


class _FixedEngine(BrowserEngine):
    def __init__(self, driver: drivers.Driver, name: str, graph: Graph, opened: drivers.OpenModel) -> None:
        super().__init__(name, driver.backend, opened, graph.signature)
        self._driver = driver
        self._graph = graph

    async def _open_shortcut(self, wanted: Sequence[int]) -> Engine:
        return await _open(self._driver, self.name, pruned(self._graph, wanted), self.signature.with_only(wanted))

    def _release(self) -> None:
        super()._release()
        del self._graph  # It holds the whole file.


class _ResizingEngine(Engine):
    """LiteRT.js resizes inputs, but sizes an output's buffer before the run, and would overrun one that grows.

    So only a model whose outputs are fixed is compiled once, as `resizing`, with a guard that holds them to that.
    Any other is compiled anew whenever its sizes change, with its outputs' shapes in the file. To learn those, it is
    edited to give each one's shape as an extra output, called its measure.
    """

    def __init__(self, driver: drivers.Driver, name: str, graph: Graph, resizing: Engine | None) -> None:
        super().__init__(name, driver.backend, graph.signature)
        self._resizing = resizing
        self._driver = driver
        self._graph = graph
        self._turn = asyncio.Lock()
        self._compiled: Engine | None = None
        self._compiled_inputs: list[Shape] | None = None
        self._compiled_outputs: list[Shape] | None = None

    async def _run(
        self, inputs: Sequence[Array | Held], wanted: Sequence[int], kept: Sequence[int]
    ) -> Sequence[Array | Held]:
        async with self._turn:
            outputs: list[Any] | None = None
            with suppress(ModelError):  # It fails where the file is wrong about an output's shape.
                outputs = await self._resizing.run(inputs, wanted, kept) if self._resizing else None
            outputs = outputs or await self._run_as_compiled(inputs, wanted, kept)
            outputs = outputs or await self._compile_and_run(inputs, wanted, kept)
        return [outputs[index] for index in (*wanted, *kept)]

    async def _run_as_compiled(
        self, inputs: Sequence[Array | Held], wanted: Sequence[int], kept: Sequence[int]
    ) -> list[Any] | None:
        """Return the outputs, or None if the model is compiled for other shapes than this run has."""
        if self._compiled is None or self._compiled_inputs != [value.shape for value in inputs]:
            return None
        count = len(self.signature.outputs)
        measures = range(count, 2 * count)
        outputs: list[Any] = await self._compiled.run(inputs, [*wanted, *measures], kept)
        # The size of an output can also follow from the values, as a detector's does.
        return outputs if _as_shapes(outputs[count:]) == self._compiled_outputs else None

    async def _compile_and_run(
        self, inputs: Sequence[Array | Held], wanted: Sequence[int], kept: Sequence[int]
    ) -> list[Any]:
        input_shapes = [value.shape for value in inputs]
        measuring = await self._compile(input_shapes, output_shapes=None)
        output_shapes = _as_shapes(await measuring.run(inputs))
        engine = await self._compile(input_shapes, output_shapes)
        return await engine.run(inputs, wanted, kept)

    async def _compile(self, input_shapes: list[Shape], output_shapes: list[Shape] | None) -> Engine:
        """Compile the model to give its outputs and then their measures. Without output shapes, it only measures."""
        self._drop_compiled()
        shapes = dict(zip(self._graph.inputs, input_shapes, strict=True))
        specs = [TensorSpec(measure_of(spec.name), "INT32", None) for spec in self.signature.outputs]
        if output_shapes is not None:
            shapes.update(zip(self._graph.outputs, output_shapes, strict=True))
            specs = [*self.signature.outputs, *specs]
        pieces = edited(self._graph, shapes, outputs=output_shapes is not None, measures=True)
        engine = await _open(self._driver, self.name, pieces, replace(self.signature, outputs=tuple(specs)))
        self._compiled = engine
        if output_shapes is not None:
            self._compiled_inputs = input_shapes
            self._compiled_outputs = output_shapes
        if self._closed:  # It was closed while it compiled.
            self._release()
        return engine

    def _release(self) -> None:
        if self._resizing:
            self._resizing.close()
        self._drop_compiled()

    def _drop_compiled(self) -> None:
        if self._compiled:
            self._compiled.close()
        self._compiled = None
        self._compiled_inputs = None
        self._compiled_outputs = None


def _as_shapes(measures: Sequence[Array]) -> list[Shape]:
    return [tuple(measure.tolist()) for measure in measures]
