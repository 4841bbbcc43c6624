"""TFLite on CPython, through ai-edge-litert or its forerunner tflite-runtime."""

import asyncio
import threading
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from tasklib.enums import Runtime
from tasklib.errors import BackendError, ModelError
from tasklib.formats.model_file import ModelFile
from tasklib.formats.tflite_graph import Graph
from tasklib.runtimes.engine import Engine, EngineOptions, require_cpu, thread_count
from tasklib.tensors import Array


async def prepare(options: EngineOptions) -> Any:
    require_cpu(Runtime.TFLITE, options)
    for package in ("ai_edge_litert", "tflite_runtime"):
        if find_spec(package):
            return await asyncio.to_thread(import_module, f"{package}.interpreter")
    raise BackendError("No TFLite runtime is installed. Install tasklib with its extra: tasklib[tflite].")


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    return await asyncio.to_thread(_Interpreter, await prepare(options), model, thread_count(options))


class _Interpreter(Engine):
    def __init__(self, library: Any, model: ModelFile, threads: int) -> None:
        self._graph = Graph(model.data)
        super().__init__(model.name, "cpu", self._graph.signature)
        self._turn = threading.Lock()
        try:
            self._interpreter = library.Interpreter(model_content=model.data, num_threads=threads)
            self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise ModelError(f"TFLite cannot load it: {' '.join(str(error).split())}") from error

    async def _run(self, inputs: Sequence[Array]) -> Sequence[Array]:
        return await asyncio.to_thread(self._invoke, self._interpreter, inputs)

    def _invoke(self, interpreter: Any, inputs: Sequence[Array]) -> list[Array]:
        with self._turn:
            try:
                self._feed(interpreter, inputs)
                interpreter.invoke()
            except (ValueError, RuntimeError) as error:
                raise ModelError(f"it failed to run: {error}") from error
            return [np.asarray(interpreter.get_tensor(index)) for index in self._graph.outputs]

    def _feed(self, interpreter: Any, inputs: Sequence[Array]) -> None:
        fed = list(zip(self._graph.inputs, self.signature.inputs, inputs, strict=True))
        if free := [(index, array) for index, spec, array in fed if spec.element_count is None]:
            for index, array in free:
                interpreter.resize_tensor_input(index, array.shape)
            interpreter.allocate_tensors()
        for index, _, array in fed:
            interpreter.set_tensor(index, array)

    def _release(self) -> None:
        self._interpreter = None
