"""From a model's location and the caller's options to a task that is ready to run."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import DownloadError, ModelError, blaming, listed
from tasklib.core.locations import describe, file_name
from tasklib.core.recipe import Purpose, Recipe
from tasklib.downloads.load import Load
from tasklib.formats.labels import FIXED_CLASSES, read_labels, recipe_from_labels
from tasklib.formats.model_file import parsing
from tasklib.formats.vocabulary import read_vocab, vocab_from
from tasklib.loading.engines import engine_option_names
from tasklib.loading.parts import PartsLoader
from tasklib.loading.script_data import ScriptData
from tasklib.loading.sources import Source
from tasklib.options import LOAD_OPTIONS, Option, check_options
from tasklib.processing.labels import SWAPPED, would_swap
from tasklib.runtimes import runtime_module
from tasklib.tasks import pipeline_class
from tasklib.tasks.pipeline import Part, Pipeline


@dataclass(frozen=True)
class Plan:
    """What to load: the caller's `model` if the options have one, and else one of a built-in model's mirrors."""

    task: Task
    runtime: Runtime | None
    options: Mapping[str, Any]
    """They have been checked."""
    mirrors: Sequence[Source] = ()
    other_parts: Mapping[str, Source] = field(default_factory=dict)
    recipe: Recipe = field(default_factory=Recipe)
    """What the catalog says of it."""
    scripts: Mapping[str, ScriptData] = field(default_factory=dict)
    """More options, whose values lie in a package."""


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


async def load_pipeline(plan: Plan, load: Load) -> Pipeline[Any]:
    kind = pipeline_class(plan.task)
    with ExitStack() as on_failure:
        async with load:
            options = {**plan.options, **await _options_from_scripts(plan, load)}
            given = await _given_recipe(kind, options, load)
            opener = PartsLoader(plan.task, plan.runtime, options, load, on_failure)
            try:
                parts = await opener.open_all(plan.mirrors, plan.other_parts)
                await load.store_new_files()
                pipeline = await _prepared(plan, parts, given)
            except ModelError as error:
                raise _with_refusal(error, load) from error.__cause__
        on_failure.pop_all()
    return pipeline


async def _options_from_scripts(plan: Plan, load: Load) -> dict[str, Any]:
    if plan.scripts and plan.runtime:
        runtime_module(plan.runtime)  # Where it cannot run, say that before anything is fetched.
    values = {name: await script.read(load) for name, script in plan.scripts.items()}
    return check_options(values, values, "load", LOAD_OPTIONS)


async def _prepared(plan: Plan, parts: dict[str, Part], given: Recipe) -> Pipeline[Any]:
    """The caller's word on the model goes before the catalog's, and that before the files' own."""
    kind = pipeline_class(plan.task)
    main = parts[kind.PARTS[0]]
    with blaming(main.engine.name):
        _check_purpose(main.recipe.purpose, plan.task)
        if would_swap((main.recipe | plan.recipe).labels or (), given.labels or ()):
            raise ModelError(SWAPPED)
        if given.text.meanings and plan.task is not Task.NL_CLASSIFICATION:
            raise ModelError(FIXED_CLASSES)
        described = Part(main.engine, main.engine.remaining(main.recipe | plan.recipe | given))
        pipeline = kind.for_parts(parts | {kind.PARTS[0]: described})
        await pipeline.prepare()
    return pipeline


def _with_refusal(error: ModelError, load: Load) -> Exception:
    """A host may answer alike for a missing file and a forbidden one. If the model needs it, that is the cause."""
    urls = sorted(url for url in load.refusals if file_name(url).endswith((".json", ".txt")))
    if not (error.is_undescribed and urls):
        return error
    refusal, names = load.refusals[urls[0]], listed(map(file_name, urls))
    cause = f"The model's server refused {names}. {refusal}"
    if not any(file_name(url) == "config.json" for url in load.files):  # Nothing says that it ever had such files.
        return ModelError(f"{error} {cause}")
    # A text model's folder is sure to have its tokenizer, but any other file may really be missing.
    return DownloadError(cause if "`vocab`" in str(error) else f"{error} {cause}", status=refusal.status)


def _check_purpose(purpose: Purpose | None, task: Task) -> None:
    if purpose and task not in purpose.tasks:
        advice = f"Load it for {listed(purpose.tasks, 'or')}." if purpose.tasks else "tasklib has no task for that."
        raise ModelError(f"it is not made for this task, since it is {purpose.kind}. {advice}")


async def _given_recipe(kind: type[Pipeline[Any]], options: Mapping[str, Any], load: Load) -> Recipe:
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
            data = await load.read(value)
            with blaming(describe(value)):
                recipe |= reader.from_file(bytes(data))
    return recipe | Recipe.from_options(described)
