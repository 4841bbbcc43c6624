"""A file per runtime and host, imported on first use."""

from importlib import import_module

from tasklib.enums import Runtime
from tasklib.errors import BackendError, listed
from tasklib.host import IN_BROWSER
from tasklib.runtimes.engine import RuntimeModule

_MODULES = {Runtime.TFLITE: "tflite_browser"} if IN_BROWSER else {Runtime.TFLITE: "tflite_native"}


def runtime_module(runtime: Runtime) -> RuntimeModule:
    if runtime not in _MODULES:
        raise BackendError(f"{runtime} runs only in a browser. On CPython, use {listed(_MODULES, 'or')}.")
    return import_module(f"{__name__}.{_MODULES[runtime]}")
