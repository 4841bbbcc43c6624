"""What the CPython runtimes share."""

import asyncio
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from tasklib.core.enums import Runtime
from tasklib.core.errors import BackendError
from tasklib.runtimes.engine import EngineOptions


async def import_engine(runtime: Runtime, options: EngineOptions, *modules: str, package: str) -> Any:
    """Import the first of the modules that is installed. If none is, the error says to install `package`."""
    if options.backend not in (None, "cpu") and runtime is not Runtime.ONNX:
        raise BackendError(
            f"On CPython, {runtime} has no backend {options.backend!r}. What works here: cpu. "
            "The backends for a GPU are for ONNX models."
        )
    for module in modules:
        if find_spec(module.partition(".")[0]):
            return await asyncio.to_thread(import_module, module)
    raise BackendError(f"No {runtime} runtime is installed. Install one with: pip install {package}")
