"""TFLite on CPython, through ai-edge-litert or its forerunner tflite-runtime."""

import asyncio
import threading
from collections.abc import Sequence
from time import perf_counter
from typing import Any
from weakref import WeakSet

from tasklib.core.enums import Runtime
from tasklib.core.errors import ModelError
from tasklib.core.tensors import Array, as_bytes, strings
from tasklib.formats.model_file import ModelFile
from tasklib.formats.tflite_editing import pruned
from tasklib.formats.tflite_graph import Graph
from tasklib.runtimes.engine import ArrayEngine, Engine, EngineOptions, Reader, require_datatypes, thread_count
from tasklib.runtimes.native import import_engine

_BRIEF_SECONDS = 0.005
"""A network that takes less runs on the event loop, since waking a thread would add a good part of that."""


async def prepare(options: EngineOptions) -> Any:
    modules = ("ai_edge_litert.interpreter", "tflite_runtime.interpreter")
    return await import_engine(Runtime.TFLITE, options, *modules, package="ai-edge-litert")


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    require_datatypes(model.signature, "TFLite")
    return await asyncio.to_thread(_TfliteEngine, await prepare(options), model, thread_count(options))


class _UnreadOutput:
    """An output that still lies in the interpreter, until it is read or the next run would overwrite it."""

    def __init__(self, interpreter: Any, index: int, lock: "threading.RLock") -> None:
        self._interpreter = interpreter
        self._index = index
        self._lock = lock
        self._array: Array | None = None

    def __call__(self) -> Array:
        if self._array is None:
            with self._lock:
                if self._interpreter:  # Another thread may have read it meanwhile.
                    array = self._interpreter.get_tensor(self._index)
                    self._array = strings(array.flat, array.shape) if array.dtype.kind in "OS" else array
                    self._interpreter = None
        assert self._array is not None
        return self._array


class _TfliteEngine(ArrayEngine):
    def __init__(self, library: Any, model: ModelFile, threads: int) -> None:
        super().__init__(model.name, "cpu", model.signature)
        self._library = library
        self._threads = threads
        self._graph: Graph | None = Graph(model.data)
        self._inputs, self._outputs = list(self._graph.inputs), list(self._graph.outputs)
        self._lock = threading.RLock()
        self._is_brief = False
        self._has_fixed_sizes = all(spec.element_count is not None for spec in model.signature.inputs)
        self._unread: WeakSet[_UnreadOutput] = WeakSet()
        try:
            self._interpreter = library.Interpreter(model_content=bytes(model.data), num_threads=threads)
            self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise ModelError(f"TFLite cannot load it: {' '.join(str(error).split())}") from error

    async def _compute(self, inputs: Sequence[Array], indices: Sequence[int]) -> Sequence[Array]:
        readers = await self._run_lazily(inputs)
        return [readers[index]() for index in indices]

    async def _run_lazily(self, inputs: Sequence[Array]) -> Sequence[Reader]:
        interpreter = self._interpreter
        if self._is_brief:
            await asyncio.sleep(0)  # A loop of brief runs must still let other tasks in.
            return self._invoke(interpreter, inputs)
        outputs = await asyncio.to_thread(self._invoke, interpreter, inputs)
        # The pool's thread holds that list a while longer. Left in it, dropped outputs would be copied by the next run.
        readers = outputs.copy()
        outputs.clear()
        return readers

    async def _open_shortcut(self, wanted: Sequence[int]) -> Engine:
        assert self._graph
        data = b"".join(map(bytes, pruned(self._graph, wanted)))
        model = ModelFile(self.name, Runtime.TFLITE, data, self.signature.with_only(wanted))
        return await asyncio.to_thread(_TfliteEngine, self._library, model, self._threads)

    def _invoke(self, interpreter: Any, inputs: Sequence[Array]) -> list[_UnreadOutput]:
        with self._lock:
            for read in self._unread:  # This run will overwrite them.
                read()
            try:
                self._feed(interpreter, inputs)
                start = perf_counter()
                interpreter.invoke()
                self._is_brief = self._has_fixed_sizes and perf_counter() - start < _BRIEF_SECONDS
            except (ValueError, RuntimeError) as error:
                raise ModelError(f"it failed to run: {error}") from error
            outputs = [_UnreadOutput(interpreter, index, self._lock) for index in self._outputs]
            self._unread = WeakSet(outputs)
            return outputs

    def _feed(self, interpreter: Any, inputs: Sequence[Array]) -> None:
        fed = list(zip(self._inputs, self.signature.inputs, inputs, strict=True))
        if not self._has_fixed_sizes:
            for index, spec, array in fed:
                if spec.element_count is None:
                    interpreter.resize_tensor_input(index, array.shape)
            interpreter.allocate_tensors()
        for index, _, array in fed:
            interpreter.set_tensor(index, as_bytes(array))

    def _release(self) -> None:
        self._interpreter = self._graph = None  # Each holds the file.
