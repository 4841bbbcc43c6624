"""Brings Python to the state that the snapshot saves. It runs inside Pyodide."""

import builtins
import gc
import importlib
import json
import sys
import zipimport
from typing import Any

_IMPORTS = (
    "tasklib.bridge.requests",
    "tasklib.inputs.pictures",
    "tasklib.processing.network",
    "tasklib.processing.scores",
    "tasklib.processing.vision.feed",  # A picture's model is small, so the time to import this would show.
    "tasklib.runtimes.mediapipe.browser",
    "tasklib.runtimes.onnx.browser",
    "tasklib.runtimes.tfjs.browser",
    "tasklib.runtimes.tflite.browser",
    # Python imports these on first use, and most loads use them.
    "encodings.cp437",
    "encodings.utf_8_sig",
    "encodings.utf_16_le",
)


def prepare() -> str:
    """Return the files of the modules that are now in memory, as JSON."""
    for name in _IMPORTS:
        importlib.import_module(name)
    _compile_patterns()
    _answer_pyodide_in_advance()

    # A browser has other files than these, so Python must forget what it has listed.
    sys.path_importer_cache.clear()
    vars(zipimport)["_zip_directory_cache"].clear()
    sys.path.remove("")  # Pyodide adds it at each start.
    gc.collect()
    gc.freeze()

    paths = [getattr(module, "__dict__", {}).get("__file__") or "" for module in sys.modules.values()]
    return json.dumps([path.split(".zip/")[-1].split("site-packages/")[-1] for path in paths if path.endswith(".pyc")])


def _compile_patterns() -> None:
    """`re` keeps the patterns that it has compiled, so this runs the code that most loads need them for."""
    from tasklib.core.locations import beside
    from tasklib.downloads.load import locate
    from tasklib.formats.labels import parse_labels

    parse_labels(b"cat\ndog")
    beside(locate("https://host/model.json"), "weights.bin")


def _answer_pyodide_in_advance() -> None:
    """Pyodide runs a few lines of Python at each start. A browser would first have to compile Python's compiler."""
    from _pyodide import _base

    run_code = _base.eval_code
    answers = {
        "{}": {},
        "import importlib; importlib": importlib,
        "import __main__; __main__.__dict__": vars(sys.modules["__main__"]),
        "import builtins; builtins.__dict__": vars(builtins),
    }

    def eval_code(source: str, *arguments: Any, **keywords: Any) -> Any:
        return answers[source] if source in answers else run_code(source, *arguments, **keywords)

    _base.eval_code = eval_code
