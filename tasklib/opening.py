"""Bringing a model and its runtime together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tasklib.concurrency import together
from tasklib.enums import Runtime, Task
from tasklib.errors import InputError, blaming
from tasklib.formats.reading import Source, read_model
from tasklib.recipe import Recipe
from tasklib.runtimes import runtime_module
from tasklib.runtimes.engine import Engine, EngineOptions

_ENGINE_OPTIONS = ("backend", "num_threads", "on_progress")


def engine_option_names(runtime: Runtime | None) -> tuple[str, ...]:
    return ("model", "sha256", *_ENGINE_OPTIONS)


async def open_engine(
    runtime: Runtime | None, mirrors: Sequence[Source], options: Mapping[str, Any], task: Task | None = None
) -> tuple[Engine, Recipe]:
    """Open a model, and say what its files tell of its use. With no runtime, its format decides."""
    if "model" in options:
        mirrors = [Source(options["model"])]
    if not mirrors:
        raise InputError("There is no built-in file to load. Pass `model`: a URL, a path or bytes.")
    if "sha256" in options:
        mirrors = [replace(source, sha256=options["sha256"]) for source in mirrors]
    settings = EngineOptions(task, **{name: options.get(name) for name in _ENGINE_OPTIONS})

    expected = runtime or mirrors[0].likely_runtime
    preparations = [runtime_module(expected).prepare(settings)] if expected else []
    *_, model = await together(*preparations, read_model(mirrors, settings.on_progress))
    with blaming(model.name):
        return await runtime_module(runtime or model.format).open_engine(model, settings), model.recipe
