"""ONNX on CPython, through onnxruntime."""

import asyncio
import os
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tasklib.core.enums import Runtime
from tasklib.core.errors import BackendError, ModelError
from tasklib.core.tensors import Array, as_text
from tasklib.formats.model_file import ModelFile
from tasklib.runtimes.engine import ArrayEngine, Engine, EngineOptions, require_datatypes, thread_count
from tasklib.runtimes.native import import_engine
from tasklib.runtimes.onnx.native_backends import BACKENDS, check_installed, open_session, unavailable


async def prepare(options: EngineOptions) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Without this, it reports to Microsoft from its import on.
    backend = options.backend or "cpu"
    package = BACKENDS.get(backend, BACKENDS["cpu"]).package
    library = await import_engine(Runtime.ONNX, options, "onnxruntime", package=package)
    check_installed(library, backend)
    return library


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    require_datatypes(model.signature, "onnxruntime")
    library = await prepare(options)
    return await asyncio.to_thread(_OnnxEngine, library, model, options.backend or "cpu", thread_count(options))


class _OnnxEngine(ArrayEngine):
    """A model in an onnxruntime session. Its errors share no base class but Exception, so that is what is caught."""

    def __init__(self, library: Any, model: ModelFile, backend: str, threads: int) -> None:
        super().__init__(model.name, backend, model.signature)
        library.disable_telemetry_events()  # For Windows, and for a caller who imported it first.
        self._turn = threading.Lock() if backend == "directml" else nullcontext()  # Its runs must not overlap.
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True) if model.weights else None
        try:
            source = _written(model, Path(self._folder.name)) if self._folder else bytes(model.data)
            self._session = _opened(library, source, backend, threads)
        except BaseException:
            self._release()
            raise

    async def _compute(self, inputs: Sequence[Array], indices: Sequence[int]) -> Sequence[Array]:
        names = [self.signature.outputs[index].name for index in indices]
        feeds = {spec.name: as_text(array) for spec, array in zip(self.signature.inputs, inputs, strict=True)}
        try:
            return list(await asyncio.to_thread(self._run_in_turn, self._session, names, feeds))
        except Exception as error:
            raise ModelError(f"it failed to run: {error}") from error

    def _run_in_turn(self, session: Any, names: list[str], feeds: dict[str, Array]) -> Any:
        with self._turn:
            return session.run(names, feeds)

    def _release(self) -> None:
        self._session = None
        if self._folder:
            self._folder.cleanup()


def _opened(library: Any, source: str | bytes, backend: str, threads: int) -> Any:
    try:
        return open_session(library, source, backend, threads)
    except BackendError:
        raise
    except Exception as error:
        if backend == "cpu":
            raise ModelError(f"ONNX cannot load it: {error}") from error
        _opened(library, source, "cpu", threads)  # If that fails too, the model is at fault.
        raise unavailable(backend, f"{error}".rstrip(". \n") + ".") from error


def _written(model: ModelFile, folder: Path) -> str:
    """Write a model and its external data, and return its path.

    Given bytes, onnxruntime would look for that data in the working folder, and may find another model's.
    """
    for name, content in zip(model.external_files, model.weights, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes(content))
    path = folder / f"{folder.name}.onnx"
    path.write_bytes(bytes(model.data))
    return str(path)
