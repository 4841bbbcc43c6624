"""The engine of every browser runtime. It carries tensors between Python and the runtime's driver."""

import json
import weakref
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from pyodide.ffi import can_run_sync, create_proxy, run_sync

from tasklib.core.errors import BackendError, ModelError
from tasklib.core.tensors import DTYPES, Array, Signature, as_text, strings
from tasklib.host.browser.javascript import called_back, to_js, translating
from tasklib.runtimes.browser.drivers import OpenModel
from tasklib.runtimes.engine import Engine, Held, Reader


class BrowserEngine(Engine):
    def __init__(self, name: str, backend: str, model: OpenModel, signature: Signature) -> None:
        super().__init__(name, backend, signature)
        self._model = model

    async def _run(
        self, inputs: Sequence[Array | Held], wanted: Sequence[int], kept: Sequence[int]
    ) -> Sequence[Array | Held]:
        with translating(ModelError, "it failed to run: "):
            outputs = await self._run_in_js(inputs, _selection(tuple(wanted), tuple(kept)))
            held = [Held(output, tuple(output.shape), output.releaseInTurn) for output in outputs.kept] if kept else []
            return [*_take_wanted(outputs), *held]

    async def _run_lazily(self, inputs: Sequence[Array]) -> Sequence[Reader]:
        # Reading from a GPU is asynchronous. Python can put that off only where JSPI lets it wait later.
        every = tuple(range(len(self.signature.outputs)))
        selection = _selection((), every) if can_run_sync() else _selection(every, ())
        with translating(ModelError, "it failed to run: "):
            return [_UnreadOutput(output) for output in (await self._run_in_js(inputs, selection)).all]

    async def _run_in_js(self, inputs: Sequence[Array | Held], selection: str) -> Any:
        """Return the `RunOutputs` of driver.js."""
        model = await self._model.ensure_loaded()
        arguments = _lend(inputs)
        return await called_back(lambda done: model.run(done, selection, *arguments), discard=_release_all)

    def _release(self) -> None:
        self._model.close()


class _UnreadOutput:
    """A `Reader` whose output is freed once it has been read, or when the reader is dropped."""

    def __init__(self, output: Any) -> None:
        self._output = output
        self._release = weakref.finalize(self, output.release)

    def __call__(self) -> Array:
        with translating(ModelError, "An output could not be read: "):
            if self._output.isOnGpu:
                if not can_run_sync():
                    raise BackendError("This output is still on the GPU. Read it first in the async code that ran it.")
                run_sync(self._output.download())
            self._release.detach()
            try:
                return _copied(self._output.datatype, self._output.shape.to_py(), self._output.read)
            finally:
                self._output.release()


@cache
def _selection(wanted: tuple[int, ...], kept: tuple[int, ...]) -> str:
    """Say which outputs to give, as JSON, since a string crosses to JavaScript faster than a list."""
    return json.dumps({"wanted": [int(index) for index in wanted], "kept": [int(index) for index in kept]})


def _lend(inputs: Sequence[Array | Held]) -> list[object]:
    """List the shape and then the values of each input.

    JavaScript reads numbers straight from Python's memory, and destroys their proxies after the run.
    """
    # A released input raises here, before there is a proxy to leak.
    tensors = [value.tensor if isinstance(value, Held) else value for value in inputs]
    arguments: list[object] = []
    for value, tensor in zip(inputs, tensors, strict=True):
        arguments.append(str(list(value.shape)))
        if not isinstance(tensor, np.ndarray):
            arguments.append(tensor)
        elif tensor.dtype == object:
            arguments.append(to_js(as_text(tensor).ravel().tolist()))
        else:
            arguments.append(create_proxy(tensor.ravel().view(np.uint8)))
    return arguments


def _release_all(outputs: Any) -> None:
    for output in outputs.all:
        output.release()


def _take_wanted(outputs: Any) -> list[Array]:
    """Copy the wanted outputs into numpy and free them."""
    try:
        read, described = outputs.readWanted, json.loads(outputs.wantedJson)
        return [_copied(datatype, shape, partial(read, index)) for index, (datatype, shape) in enumerate(described)]
    finally:
        outputs.releaseWanted()


def _copied(datatype: str, shape: list[int], read: Callable[[], Any]) -> Array:
    if datatype == "BYTES":
        return strings(read(), shape)
    array = np.empty(shape, DTYPES[datatype])
    if array.size:
        read().assign_to(array.ravel().view(np.uint8))
    return array
