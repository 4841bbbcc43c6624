"""Tells a model's format from its content, and explains what a file is when it is not a model."""

from tasklib.core.content import Content
from tasklib.core.errors import ModelError
from tasklib.core.web_pages import is_web_page
from tasklib.formats.model_file import ModelFile
from tasklib.formats.onnx import is_onnx, read_onnx
from tasklib.formats.ort import is_ort, read_ort
from tasklib.formats.tfjs import is_tfjs, read_tfjs
from tasklib.formats.tflite import is_tflite, read_tflite

_OTHER_KINDS = {
    b"%PDF": "a PDF document",
    b"PK\x03\x04": "a zip archive, or a PyTorch or Keras checkpoint",
    b"\0\0PK\x03\x04": "a MediaPipe bundle, which only the landmark tasks take",
    b"\x1f\x8b": "a gzip archive",
    b"\x89HDF": "a Keras checkpoint",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"{": "some other JSON file",
}
"""The kinds of file that people pass by mistake, by their first bytes."""


def read_model_file(name: str, data: Content) -> ModelFile:
    """Read a model's main file, whatever its format, or raise `ModelError`."""
    if is_tflite(data):
        return read_tflite(name, data)
    if is_ort(data):
        return read_ort(name, data)
    if is_onnx(data):
        return read_onnx(name, data)
    if is_tfjs(data):
        return read_tfjs(name, bytes(data))
    raise ModelError(explain_wrong_file(bytes(data[:1024]), "Pass a .tflite, .onnx or .ort file, or model.json."))


def explain_wrong_file(data: bytes, advice: str) -> str:
    """Say what a file is, from its first bytes."""
    if not data:
        return "the file is empty. Get it again."
    if is_web_page(data):
        return "this is a web page, not a model. Use the address of the file itself."
    if data.startswith(b"version https://git-lfs"):
        return "this is a Git LFS pointer, not a model. Run `git lfs pull`."
    if data.startswith(b"{") and b'"platform"' in data and b'"inputs"' in data:
        return 'this describes a model on an inference server. Pass `runtime` "Remote" to use it there.'
    if data[4:10] == b'\0\0\0\0{"':
        return "these are a checkpoint's weights alone. Pass its folder, which also has config.json."
    for first_bytes, kind in _OTHER_KINDS.items():
        if data.startswith(first_bytes):
            return f"this is not a model that tasklib reads, but {kind}. {advice}"
    return f"this is not a model in a known format. {advice}"
