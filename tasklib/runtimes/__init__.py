"""The runtimes, which turn tensors into tensors. Each has a module for each host, imported on first use."""

from importlib import import_module

from tasklib.core.enums import Runtime
from tasklib.core.errors import BackendError, listed
from tasklib.host import IN_BROWSER
from tasklib.runtimes.engine import RuntimeModule

_BROWSER = {
    Runtime.TFLITE: "tflite.browser",
    Runtime.ONNX: "onnx.browser",
    Runtime.TFJS: "tfjs.browser",
    Runtime.MEDIA_PIPE: "mediapipe.browser",
}
_NATIVE = {Runtime.TFLITE: "tflite.native", Runtime.ONNX: "onnx.native"}
_MODULES = _BROWSER if IN_BROWSER else _NATIVE


def runtime_module(runtime: Runtime) -> RuntimeModule:
    """Import the module that runs a runtime on this host, or raise `BackendError` if it has none."""
    if runtime not in _MODULES:
        raise BackendError(
            f"{runtime} runs only in a browser. On CPython, use {listed([*_MODULES, Runtime.REMOTE], 'or')}."
        )
    return import_module(f"{__name__}.{_MODULES[runtime]}")
