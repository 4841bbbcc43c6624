"""Finding entries of the catalog by task, runtime and name."""

from typing import Any

from tasklib import catalog as _catalog  # noqa: F401 (importing it fills ENTRIES)
from tasklib import loading
from tasklib.entry import ENTRIES, Entry
from tasklib.enums import Runtime, Task
from tasklib.errors import InputError, listed
from tasklib.host.files import Reference
from tasklib.model import Model
from tasklib.recipe import Recipe


def list_models(task: Task | str | None = None, runtime: Runtime | str | None = None) -> list[Entry[Any]]:
    """The entries of the index, or those of one task, one runtime or both."""
    tasks = [Task(task)] if task else list(Task)
    runtimes = [Runtime(runtime)] if runtime else list(Runtime)
    return [entry for entry in ENTRIES if entry.task in tasks and entry.runtime in runtimes]


async def load(
    task: Task | str,
    model: Reference | bytes | None = None,
    *,
    runtime: Runtime | str | None = None,
    **options: Any,
) -> Model[Any]:
    """Load a task's default model, a built-in one by its name, or one of your own.

    For your own, the runtime follows from the file unless `runtime` names it.
    """
    task = Task(task)
    chosen = Runtime(runtime) if runtime else None
    named = [entry for entry in list_models(task) if _answers_to(entry, model)]
    for entry in named:
        if chosen in (None, entry.runtime):
            return await entry.load(**options)
    if named:
        runtimes = listed(dict.fromkeys(entry.runtime for entry in named), "or")
        raise InputError(f"That model is not built in for {chosen}. Choose {runtimes}, or pass `model`.")
    checked = loading.check_load_options(task, chosen, options | {"model": model}, {})
    return await loading.load_model(task, chosen, [], Recipe(), checked)


def names_of(entry: Entry[Any]) -> tuple[str, ...]:
    """What `load` and the command line may call an entry, in lower case."""
    _, model, runtime = entry.name.lower().split(".")
    return model, f"{model}.{runtime}", entry.name.lower()


def _answers_to(entry: Entry[Any], name: object) -> bool:
    is_built_in = bool(entry._variants)
    return is_built_in and (name is None or (isinstance(name, str) and name.lower() in names_of(entry)))
