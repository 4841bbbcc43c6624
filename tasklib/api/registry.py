"""Finding entries of the catalog by task, runtime and name."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack
from urllib.parse import urlsplit

from tasklib.api.cache import SHARED
from tasklib.api.fallback import load_either
from tasklib.api.model import Model
from tasklib.api.runner import Runner
from tasklib.catalog.entry import ENTRIES, Entry
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import DownloadError, InputError, ModelError, listed, nearest
from tasklib.core.locations import Reference, describe
from tasklib.core.settings import Settings, current_settings
from tasklib.downloads.failures import ABSENT
from tasklib.downloads.load import Files
from tasklib.downloads.sharing import Shared
from tasklib.host import IN_BROWSER, network
from tasklib.loading.pipelines import Plan, check_load_options
from tasklib.loading.sources import SUFFIXES, Source, holds_model
from tasklib.options import EntryOptions


def list_models(task: Task | str | None = None, runtime: Runtime | str | None = None) -> list[Entry[Any]]:
    """Return the entries of the index, in its order.

    Args:
        task: Keep only the entries of this task.
        runtime: Keep only the entries of this runtime.

    Raises:
        InputError: There is no such task or runtime.
    """
    tasks = [Task(task)] if task else list(Task)
    runtimes = [Runtime(runtime)] if runtime else list(Runtime)
    return [entry for entry in ENTRIES if entry.task in tasks and entry.runtime in runtimes]


async def load(
    task: Entry[Any] | Task | str,
    name: Reference | bytes | None = None,
    *,
    runtime: Runtime | str | None = None,
    **options: Unpack[EntryOptions],
) -> Model[Any]:
    """Load a model for a task.

    Args:
        task: Such as "object-detection", or an entry such as `tasklib.ObjectDetection.BlazeFace.TFLite`.
        name: That of a built-in model, or your own as a URL, a path, bytes or `hf:owner/name`. A file in the
            working folder goes before a built-in model of the same name. The default is the task's first model.
        model: Beside a built-in model's name, other files to use as that one is used. Alone, it is `name`.
        runtime: Where the model's format should not decide.
        options: Those of the task and the runtime. An option of `predict` sets its default.

    Raises:
        InputError: The task, the runtime or an option is unknown or not usable.
        DownloadError: A file could not be had, or failed its hash.
        ModelError: The model is damaged, is made for another task, or needs an option that the error names.
        BackendError: The runtime or the backend is not available here.
    """
    runner, _ = await load_runner(task, name, {**options, "runtime": runtime}, current_settings(), SHARED)
    return Model(runner)


async def load_runner(
    task: Entry[Any] | Task | str,
    name: object,
    options: Mapping[str, Any],
    settings: Settings,
    shared: Shared,
    earlier: Files | None = None,
) -> tuple[Runner[Any], Files]:
    """Also return the files that were read. Given as `earlier`, they load the very same model again."""
    if folder := network.as_folder(options.get("model")):
        options, earlier = {**options, "model": folder}, None  # Those files are still there to be read.
    plan, checkpoint = _plans(task, network.as_folder(name) or name, dict(options), settings)
    try:
        pipeline, load = await load_either(plan, checkpoint, settings, shared, earlier)
    except (DownloadError, ModelError) as error:
        if hint := _hint(error, plan, settings):
            error.args = (f"{error} {hint}",)
        raise
    return Runner(pipeline, load.claim, load.timeout), load.files


def _plans(
    task: Entry[Any] | Task | str, name: object, options: dict[str, Any], settings: Settings
) -> tuple[Plan, Plan | None]:
    """Also return the plan for the same model's checkpoint, if the caller has left open which of the two it is."""
    chosen = Runtime(runtime) if (runtime := options.pop("runtime", None)) else None
    if isinstance(task, Entry):
        if chosen not in (None, task.runtime):
            raise InputError(f"{task.name} has its `runtime` already. Leave that out.")
        return task._plan(options if name is None else _with_model(options, name), settings), None
    task = Task(task)
    if name is None:
        name = options.pop("model", None)
    named = built_in(task, name)
    if entries := [entry for entry in named if chosen in (None, entry.runtime)]:
        plan, checkpoint = entries[0]._plan(options, settings), _checkpoint_among(entries, options)
        return plan, checkpoint._plan(options, settings) if checkpoint else None
    if named:
        runtimes = listed(dict.fromkeys(entry.runtime for entry in named), "or")
        raise InputError(f"That model is not built in for {chosen}. Choose {runtimes}, or pass `model`.")
    return Plan(task, chosen, check_load_options(task, chosen, _with_model(options, name), {})), None


def _checkpoint_among(entries: Sequence[Entry[Any]], options: Mapping[str, Any]) -> Entry[Any] | None:
    first, *others = entries
    names_a_file = any(options.get(name) is not None for name in ("model", "file", "sha256", *first._choices()))
    if names_a_file or options.get("backend") not in (None, "wasm", "cpu"):
        return None
    return next((it for it in others if it._is_built and spellings_of(it)[0] == spellings_of(first)[0]), None)


def _with_model(options: Mapping[str, Any], model: object) -> dict[str, Any]:
    if options.get("model") is not None:
        raise InputError("Two models were given. Beside `model`, only the name of a built-in one may stand.")
    return {**options, "model": model}


def built_in(task: Task, name: object) -> list[Entry[Any]]:
    """The built-in entries that a name stands for. With None, all of the task's."""
    entries = [entry for entry in list_models(task) if entry._variants]
    if name is None:
        return entries
    if not isinstance(name, str):
        return []
    named = [entry for entry in entries if is_called(entry, name)]
    return [] if named and _is_own_model(name) else named


def spellings_of(entry: Entry[Any]) -> tuple[str, ...]:
    """What `load` and the command line may call an entry."""
    _, model, runtime = entry.name.split(".")
    return model, f"{model}.{runtime}", entry.name


def is_called(entry: Entry[Any], name: str) -> bool:
    return name.lower() in map(str.lower, spellings_of(entry))


def _is_own_model(name: str) -> bool:
    """A name such as mobilenet.tflite is also that of an entry, MobileNet.TFLite, in lower case."""
    path = Path(name)
    # Some file systems ignore case, so the name is looked for as it is written.
    if path.exists() and path in Path().iterdir():
        return path.is_file() or holds_model(path)
    return path.suffix.lower() in SUFFIXES and "." not in path.stem and not _is_spelled_as_in_the_index(name)


def _is_spelled_as_in_the_index(name: str) -> bool:
    return any(name in spellings_of(entry) for entry in ENTRIES)


def _hint(error: DownloadError | ModelError, plan: Plan, settings: Settings) -> str | None:
    if "model" in plan.options:
        # The host of a single-page app sends its page for any name.
        is_missing = error.status in ABSENT if isinstance(error, DownloadError) else "web page" in str(error)
        return _nearest_built_in(plan.task, plan.options["model"]) if is_missing and not plan.mirrors else None
    if isinstance(error, DownloadError) and plan.mirrors and (failed := _host_of(plan.mirrors[0], settings)):
        return _on_other_hosts(plan.task, failed, settings) if failed in str(error) else None
    return None


def _host_of(source: Source, settings: Settings) -> str:
    return urlsplit(source.address(settings)).netloc


def _on_other_hosts(task: Task, failed: str, settings: Settings) -> str | None:
    offers: dict[str, str] = {}
    for entry in built_in(task, None):
        can_run = IN_BROWSER or entry.runtime in (Runtime.TFLITE, Runtime.ONNX)
        if can_run and (its_host := _host_of(entry._variants[0].sources(settings)[0], settings)) != failed:
            offers.setdefault(spellings_of(entry)[0], f"`{spellings_of(entry)[1]}` ({its_host or 'this machine'})")
    return f"Or try a `model` from another host: {listed(offers.values(), 'or')}." if offers else None


def _nearest_built_in(task: Task, location: object) -> str | None:
    """A sentence that offers the built-in model whose name is like a missing file's, if there is one."""
    if not isinstance(location, str):
        return None
    # Of two tasks with one name for a model, the caller's own is put in last, and so stays.
    entries = sorted((entry for entry in ENTRIES if entry._variants), key=lambda entry: entry.task == task)
    by_name = {spellings_of(entry)[0].lower(): entry for entry in entries}
    match = nearest(describe(location).lower().partition(".")[0], by_name, likeness=0.75)
    if match is None:
        return None
    return f"Did you mean `{spellings_of(by_name[match])[0]}`, which is built in for {by_name[match].task}?"
