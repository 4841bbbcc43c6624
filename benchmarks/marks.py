"""Run inside the script tag's Python by stages.js: notes when a call enters and leaves the task and the engine."""

import json
from time import perf_counter
from typing import Any

from tasklib.api.model import Model
from tasklib.runtimes.engine import Engine

_marks: list[float] = []


def take() -> str:
    taken = json.dumps(_marks)
    _marks.clear()
    return taken


def _mark(owner: type, name: str) -> None:
    method = getattr(owner, name)

    async def marked(*arguments: Any, **keywords: Any) -> Any:
        _marks.append(1000 * perf_counter())
        result = await method(*arguments, **keywords)
        _marks.append(1000 * perf_counter())
        return result

    setattr(owner, name, marked)


_mark(Model, "_predict")
_mark(Engine, "run")
