"""From a model's location and the caller's options to a task that is ready to run."""

from collections.abc import Mapping, Sequence
from typing import Any

from tasklib.enums import Runtime, Task
from tasklib.errors import blaming
from tasklib.formats.labels import labels_from, parse_labels, parse_vocab
from tasklib.formats.reading import Source
from tasklib.host import files
from tasklib.model import Model
from tasklib.opening import engine_option_names, open_engine
from tasklib.options import Check, check_options
from tasklib.recipe import Recipe
from tasklib.tasks import pipeline_class


def check_load_options(
    task: Task, runtime: Runtime | None, options: Mapping[str, Any], choices: Mapping[str, Check]
) -> dict[str, Any]:
    pipeline = pipeline_class(task)
    known = dict.fromkeys([*choices, *engine_option_names(runtime), *pipeline.LOAD_OPTIONS, *pipeline.DEFAULTS])
    return check_options(options, known, "load", choices)


async def load_model(
    task: Task,
    runtime: Runtime | None,
    mirrors: Sequence[Source],
    catalog: Recipe,
    options: Mapping[str, Any],
) -> Model[Any]:
    """Load the caller's `model` if there is one, and else one of the mirrors."""
    # These are small, and reading them first means that their failure leaves no engine behind.
    given = await _given_recipe(task, options)
    engine, own = await open_engine(runtime, mirrors, options, task)
    try:
        with blaming(engine.name):
            return Model(pipeline_class(task)(engine, engine.remaining(own | catalog | given)))
    except BaseException:
        engine.close()
        raise


async def _given_recipe(task: Task, options: Mapping[str, Any]) -> Recipe:
    pipeline = pipeline_class(task)
    parts = {name: options[name] for name in pipeline.LOAD_OPTIONS if name in options}
    for name, parse in (("labels", parse_labels), ("vocab", parse_vocab)):
        value = parts.get(name)
        if isinstance(value, bytes):
            parts[name] = parse(value)
        elif isinstance(value, (list, tuple, Mapping)):
            parts[name] = labels_from(value) if name == "labels" else value
        elif value is not None:
            with blaming(files.describe(value)):
                parts[name] = parse(await files.read(value, options.get("on_progress")))
    defaults = {name: options[name] for name in pipeline.DEFAULTS if name in options and name not in parts}
    return Recipe(**parts, defaults=defaults)
