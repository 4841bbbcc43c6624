"""ONNX on CPython, through onnxruntime."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tasklib.core.enums import Runtime
from tasklib.core.errors import ModelError
from tasklib.core.tensors import Array, as_text
from tasklib.formats.model_file import ModelFile
from tasklib.runtimes.engine import Engine, EngineOptions, require_datatypes, thread_count
from tasklib.runtimes.native import import_engine

_LOG_ONLY_FATAL = 4


async def prepare(options: EngineOptions) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Without this, it reports to Microsoft from its import on.
    return await import_engine(Runtime.ONNX, options, "onnxruntime", package="onnxruntime")


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    require_datatypes(model.signature, "onnxruntime")
    return await asyncio.to_thread(_OnnxEngine, await prepare(options), model, thread_count(options))


class _OnnxEngine(Engine):
    """A model in an onnxruntime session. Its errors share no base class but Exception, so that is what is caught."""

    def __init__(self, library: Any, model: ModelFile, threads: int) -> None:
        super().__init__(model.name, "cpu", model.signature)
        library.disable_telemetry_events()  # For Windows, and for a caller who imported it first.
        settings = library.SessionOptions()
        settings.intra_op_num_threads = threads
        settings.log_severity_level = _LOG_ONLY_FATAL  # It also raises every error that it would print.
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True) if model.weights else None
        try:
            source = _written(model, Path(self._folder.name)) if self._folder else bytes(model.data)
            self._session = library.InferenceSession(source, settings, ["CPUExecutionProvider"])
        except Exception as error:
            self._release()
            raise ModelError(f"ONNX cannot load it: {error}") from error

    async def _run(self, inputs: Sequence[Array]) -> Sequence[Array]:
        return await self._run_for(inputs, range(len(self.signature.outputs)))

    async def _run_for(self, inputs: Sequence[Array], indices: Sequence[int]) -> Sequence[Array]:
        names = [self.signature.outputs[index].name for index in indices]
        feeds = {spec.name: as_text(array) for spec, array in zip(self.signature.inputs, inputs, strict=True)}
        try:
            return list(await asyncio.to_thread(self._session.run, names, feeds))
        except Exception as error:
            raise ModelError(f"it failed to run: {error}") from error

    def _release(self) -> None:
        self._session = None
        if self._folder:
            self._folder.cleanup()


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
