"""From a model's location and the caller's options to a task that is ready to run."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import ModelError, blaming, listed
from tasklib.core.recipe import Purpose, Recipe
from tasklib.downloads import claims, files
from tasklib.formats.labels import FIXED_CLASSES, read_labels, recipe_from_labels
from tasklib.formats.model_file import parsing
from tasklib.formats.vocabulary import read_vocab, vocab_from
from tasklib.host.interface import Fetch
from tasklib.loading.engines import engine_option_names, fetch_rules
from tasklib.loading.parts import PartsLoader
from tasklib.loading.sources import Source
from tasklib.options import LOAD_OPTIONS, Option, check_options
from tasklib.processing.labels import SWAPPED, would_swap
from tasklib.runtimes import turns
from tasklib.tasks import pipeline_class
from tasklib.tasks.pipeline import Part, Pipeline


class _Reader(NamedTuple):
    from_file: Callable[[bytes], Recipe]
    from_value: Callable[[Any], Recipe]


_READERS = {
    "labels": _Reader(read_labels, recipe_from_labels),
    "vocab": _Reader(read_vocab, vocab_from),
}
"""The options that may be a file or a value, and how to read each."""


def check_load_options(
    task: Task, runtime: Runtime | None, options: Mapping[str, Any], choices: Mapping[str, Option]
) -> dict[str, Any]:
    """`choices` are the options that pick among a built-in model's variants."""
    pipeline = pipeline_class(task)
    known = dict.fromkeys([*choices, *engine_option_names(runtime), *pipeline.LOAD_OPTIONS, *pipeline.DEFAULTS])
    return check_options(options, known, "load", {**LOAD_OPTIONS, **choices})


async def load_pipeline(
    task: Task,
    runtime: Runtime | None,
    mirrors: Sequence[Source],
    catalog: Recipe,
    options: Mapping[str, Any],
    other_parts: Mapping[str, Source] | None = None,
) -> Pipeline[Any]:
    """Load the caller's `model` if there is one, and else one of the mirrors."""
    kind = pipeline_class(task)
    with turns.call(), ExitStack() as on_failure:
        async with claims.claiming(), files.cached_on_success(fetch_rules(options)) as fetch:
            given = await _given_recipe(kind, options, fetch)
            parts = await PartsLoader(task, runtime, options, fetch, on_failure).load(mirrors, other_parts or {})
            engine, recipe = parts[kind.PARTS[0]].engine, parts[kind.PARTS[0]].recipe
            _check_purpose(engine.name, recipe.purpose, task)
            if would_swap((recipe | catalog).labels or (), given.labels or ()):
                raise ModelError(f"{engine.name}: {SWAPPED}")
            if given.text.meanings and task is not Task.NL_CLASSIFICATION:
                raise ModelError(f"{engine.name}: {FIXED_CLASSES}")
            parts[kind.PARTS[0]] = Part(engine, engine.remaining(recipe | catalog | given))
            with blaming(engine.name):
                pipeline = kind(parts)
                await pipeline.prepare()
        on_failure.pop_all()
    return pipeline


def _check_purpose(model: str, purpose: Purpose | None, task: Task) -> None:
    if purpose and task not in purpose.tasks:
        advice = f"Load it for {listed(purpose.tasks, 'or')}." if purpose.tasks else "tasklib has no task for that."
        raise ModelError(f"{model}: it is not made for this task, since it is {purpose.kind}. {advice}")


async def _given_recipe(kind: type[Pipeline[Any]], options: Mapping[str, Any], fetch: Fetch) -> Recipe:
    """What the caller's options say of the model, and the defaults that they set for `predict`."""
    described = {name: options[name] for name in kind.LOAD_OPTIONS if name in options}
    # While loading, `on_progress` is told of downloads. It is not kept for `predict`.
    kept = [name for name in kind.DEFAULTS if name in options and name not in (*described, "on_progress")]
    recipe = Recipe(defaults={name: options[name] for name in kept})
    for name, reader in _READERS.items():
        value = described.pop(name, None)
        if isinstance(value, (list, tuple, Mapping)):
            with parsing(f"`{name}`"):
                recipe |= reader.from_value(value)
        elif value is not None:
            async with files.cached_on_success(fetch) as pending:
                data = await files.read(value, pending)
                with blaming(files.describe(value)):
                    recipe |= reader.from_file(data)
    return recipe | Recipe.from_options(described)
