"""Run inside the script tag's Python by stages.js: notes when a call enters and leaves the task and the engine."""

import json
from collections.abc import Awaitable, Callable
from time import perf_counter
from typing import Any

from tasklib.runtimes.engine import Engine
from tasklib.tasks.image_classification import ImageClassifier
from tasklib.tasks.pipeline import Pipeline

_marks: list[float] = []


def take() -> str:
    taken = json.dumps(_marks)
    _marks.clear()
    return taken


def _mark(owner: type, method: Callable[..., Awaitable[Any]]) -> None:
    """Note when `method` starts and ends. Passing the method, not its name, lets the type checker catch a rename."""

    async def marked(*arguments: Any, **keywords: Any) -> Any:
        _marks.append(1000 * perf_counter())
        result = await method(*arguments, **keywords)
        _marks.append(1000 * perf_counter())
        return result

    setattr(owner, method.__name__, marked)


_mark(Pipeline, Pipeline.predict_for_page)
_mark(ImageClassifier, ImageClassifier.predict_for_page)
_mark(Engine, Engine.run)
