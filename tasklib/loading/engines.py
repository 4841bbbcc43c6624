"""Bringing a model and its runtime together."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tasklib.core.concurrency import together
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import DownloadError, InputError, ModelError, blaming
from tasklib.core.locations import is_url
from tasklib.core.recipe import Recipe, TextRecipe
from tasklib.downloads.load import Load
from tasklib.downloads.policy import exchange
from tasklib.formats.model_file import ModelFile
from tasklib.loading.sources import MAIN_PART, SUFFIXES, Source, read_model
from tasklib.runtimes import runtime_module
from tasklib.runtimes.engine import Engine, EngineOptions

_COMMON_OPTIONS = ("model", "backend", "on_progress", "timeout", "headers")
_FILE_OPTIONS = ("file", "sha256", "num_threads")
_ENGINE_OPTIONS = ("backend", "version", "num_threads", "encoding")
_SERVED_MODEL = re.compile(r"https?://[^?]*/v2/models/(?P<name>[^/?]+)(?P<version>/versions/[^/?]+)?/?(\?.*)?")


def is_served(location: str) -> bool:
    """Whether it is the address of a model on an inference server."""
    match = _SERVED_MODEL.fullmatch(location)
    return match is not None and bool(match["version"] or not match["name"].lower().endswith(tuple(SUFFIXES)))


def engine_option_names(runtime: Runtime | None) -> tuple[str, ...]:
    """Return the options of `load` that a runtime takes. With None, return those that any takes."""
    if runtime is None:
        return (*_COMMON_OPTIONS, *_FILE_OPTIONS, "version", "encoding")
    if runtime is Runtime.REMOTE:
        return (*_COMMON_OPTIONS, "encoding")
    if runtime is Runtime.TFJS:
        return (*_COMMON_OPTIONS, *_FILE_OPTIONS, "version")
    return (*_COMMON_OPTIONS, *_FILE_OPTIONS)


async def open_engine(
    runtime: Runtime | None,
    mirrors: Sequence[Source],
    options: Mapping[str, Any],
    load: Load,
    task: Task | None = None,
    part: str = MAIN_PART,
    is_first: bool = True,
) -> tuple[Engine, Recipe]:
    """Open one network, and say what its files tell of its use. With no runtime, its format decides."""
    needs_tokenizer = task is not None and "vocab" not in options
    mirrors = [
        replace(source, part=part, task=task, is_described=is_first, needs_tokenizer=needs_tokenizer)
        for source in _sources(mirrors, options)
    ]
    engine_options = EngineOptions(load, task, **{name: options[name] for name in _ENGINE_OPTIONS if name in options})
    first = mirrors[0]
    if runtime is Runtime.REMOTE or (runtime is None and await _is_on_a_server(first, options, load)):
        _check_options_belong(options, Runtime.REMOTE)
        # A server does not say how its model is quantised.
        return await _connect(first, engine_options), Recipe(text=TextRecipe(batch_dependent=True))

    # Where the runtime can be told beforehand, it downloads beside the model.
    preparations = []
    if expected := runtime or first.likely_runtime:
        _check_options_belong(options, expected)
        preparations.append(runtime_module(expected).prepare(engine_options))
    *_, model = await together(*preparations, read_model(mirrors, load, _format_of(runtime)))

    runtime = runtime or model.format
    _check_options_belong(options, runtime)
    with blaming(model.name):
        _check_runnable(model, runtime)
        return await runtime_module(runtime).open_engine(model, engine_options), model.recipe


async def _is_on_a_server(source: Source, options: Mapping[str, Any], load: Load) -> bool:
    """A name with a dot can also be that of a file or a folder in a place that happens to be called /v2/models/."""
    if not is_served(address := source.address(load.settings)):
        return False
    if "." not in source.name or "encoding" in options:
        return True
    try:
        body = bytes((await exchange(load.request(address))).body)
    except DownloadError:  # The cache may have it as a file.
        return False
    return body.lstrip().startswith(b"{") and b'"modelTopology"' not in body


def _sources(mirrors: Sequence[Source], options: Mapping[str, Any]) -> list[Source]:
    """The catalog's mirrors, or what the caller puts in their place."""
    if "model" in options:
        mirrors = [Source(options["model"])]
    if not mirrors:
        raise InputError("There is no built-in file to load. Pass `model`: a URL, a path or bytes.")
    overrides: dict[str, Any] = {name: options[name] for name in ("sha256", "file") if name in options}
    if overrides:  # What the catalog knows is of another file.
        overrides = {"sha256": None, "once_at": ()} | overrides
    return [replace(source, **overrides) for source in mirrors]


async def _connect(source: Source, engine_options: EngineOptions) -> Engine:
    from tasklib.runtimes import remote  # A page that uses no server need not import it.

    if not is_url(address := source.address(engine_options.load.settings)):
        raise InputError(f"`model` must be a URL such as https://host/v2/models/name, not {source.name}.")
    with blaming(source.name):
        return await remote.connect(address, engine_options)


def _format_of(runtime: Runtime | None) -> Runtime | None:
    return Runtime.TFLITE if runtime is Runtime.MEDIA_PIPE else runtime


def _check_runnable(model: ModelFile, runtime: Runtime) -> None:
    if model.format is not _format_of(runtime):
        raise ModelError(f"its format is {model.format}, which {runtime} cannot run. Use the {model.format} runtime.")


def _check_options_belong(options: Mapping[str, Any], runtime: Runtime) -> None:
    own = engine_option_names(runtime)
    foreign = [name for name in engine_option_names(None) if name in options and name not in own]
    if foreign:
        raise InputError(f"`{foreign[0]}` is not an option of the {runtime} runtime.")
