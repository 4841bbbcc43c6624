"""Getting a model's files, and telling their format by their content."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from tasklib.enums import Runtime
from tasklib.errors import DownloadError, ModelError, blaming
from tasklib.formats.model_file import ModelFile
from tasklib.formats.onnx import is_onnx, read_onnx
from tasklib.formats.tfjs import is_tfjs, read_tfjs
from tasklib.formats.tflite import is_tflite, read_tflite
from tasklib.host import files
from tasklib.host.interface import OnProgress

SUFFIXES = {".tflite": Runtime.TFLITE, ".onnx": Runtime.ONNX, ".ort": Runtime.ONNX, ".json": Runtime.TFJS}
"""The runtime that a file's name suggests, so that it can download beside the file."""


@dataclass(frozen=True)
class Source:
    """Where one copy of a model is, or the model itself."""

    location: files.Reference | bytes
    sha256: str | None = None

    @property
    def name(self) -> str:
        return files.describe(self.location)

    @property
    def likely_runtime(self) -> Runtime | None:
        return next((runtime for suffix, runtime in SUFFIXES.items() if self.name.lower().endswith(suffix)), None)


async def read_model(mirrors: Sequence[Source], on_progress: OnProgress | None = None) -> ModelFile:
    """Read the first copy that can be had."""
    failures = []
    for source in mirrors:
        try:
            with blaming(source.name):
                return await _read(source, on_progress)
        except DownloadError as error:
            if len(mirrors) == 1:
                raise
            failures.append(str(error))
    raise DownloadError(" ".join(failures))


async def _read(source: Source, on_progress: OnProgress | None) -> ModelFile:
    data = source.location if isinstance(source.location, bytes) else await files.read(source.location, on_progress)
    if source.sha256 and (found := hashlib.sha256(data).hexdigest()) != source.sha256:
        raise DownloadError(f"{source.name} has the sha256 {found}, not {source.sha256}. It was changed or damaged.")
    if is_tflite(data):
        return read_tflite(source.name, data)
    if is_onnx(data):
        return read_onnx(source.name, data)
    if is_tfjs(data):
        location = None if isinstance(source.location, bytes) else files.locate(source.location)
        return await read_tfjs(source.name, data, location, on_progress)
    raise ModelError(_what_instead(data))


def _what_instead(data: bytes) -> str:
    start = data[:64].lstrip().lower()
    if not data:
        return "the file is empty. Get it again."
    if start.startswith((b"<!doctype", b"<html")):
        return "this is a web page, not a model. Use the address of the file itself."
    if start.startswith(b"version https://git-lfs"):
        return "this is a Git LFS pointer, not a model. Run `git lfs pull`."
    return (
        f"this is not a model in a known format: it starts with {data[:8]!r}. "
        "Pass a .tflite, .onnx or .ort file, or model.json."
    )
