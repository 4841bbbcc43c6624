"""Ready-made ML tasks in three lines: in a page, a web worker or CPython.

model = await tasklib.ObjectDetection.CocoSsd.TFLite.load()
result = await model.predict("street.jpg", max_results=5)
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from tasklib import sync as sync
    from tasklib.public import *
else:

    def __getattr__(name: str) -> object:
        """Import the public names at the first use of one, so that a page's Python imports only the rooms it needs."""
        if name == "sync":
            return import_module("tasklib.sync")
        public = {key: it for key, it in vars(import_module("tasklib.public")).items() if not key.startswith("_")}
        globals().update(public, __all__=sorted(public))
        if name not in globals():
            raise AttributeError(f"module 'tasklib' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
