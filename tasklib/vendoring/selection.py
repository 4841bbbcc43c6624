"""Turns the names given to `tasklib vendor` into the npm files and models that they need."""

import json
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from tasklib.api.registry import is_called, list_models, spellings_of
from tasklib.catalog.entry import Entry, Variant
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import InputError, listed, suggestion
from tasklib.interpreter.tools import npm_file
from tasklib.loading.script_data import ScriptData
from tasklib.results.marks import camel_case
from tasklib.runtimes.packages import BUILDS, TFJS_CONVERTER, TFJS_LAYERS, NpmFile, candidates


@dataclass
class Selection:
    packages: set[str] = field(default_factory=set)
    """Files from npm, by their pinned names."""
    variants: list[Variant] = field(default_factory=list)


def everything() -> Selection:
    """Select every runtime, and the files that the built-in models take from npm."""
    selection = select(list(BUILDS))
    for entry in list_models():
        for variant in entry._variants:
            selection.packages.update(_packages_of(variant))
    return selection


def select(names: Sequence[str]) -> Selection:
    """Select runtimes and entries by name. `:option=value` may follow a name, to pick a backend or a variant."""
    selection = Selection()
    for given in names:
        name, options = _split_options(given)
        backend = options.pop("backend", None)
        if runtime := next((it for it in Runtime if it.lower() == name.lower()), None):
            backends = [backend] if backend else [build.backend for build in BUILDS.get(runtime, ())]
            for wanted_backend in backends:
                selection.packages.update(runtime_files(runtime, wanted_backend, task=None))
            continue
        entry = _entry_called(name)
        selection.packages.update(runtime_files(entry.runtime, backend, entry.task))
        for variant in _chosen_variants(entry, options):
            selection.packages.update(_packages_of(variant))
            selection.variants.append(variant)
    return selection


def variants_called(given: str) -> list[tuple[Entry[Any], Variant]]:
    """Return each built-in entry that a name stands for, with the variant that its options pick."""
    name, options = _split_options(given)
    built_in = [entry for entry in list_models() if entry._variants]
    named = [entry for entry in built_in if is_called(entry, name)]
    if not named:
        hint = suggestion(name, [spelling for entry in built_in for spelling in spellings_of(entry)])
        raise InputError(f"{name!r} is no built-in model.{hint or ' See: tasklib list.'}")
    return [(entry, variant) for entry in named for variant in _chosen_variants(entry, options)]


def _split_options(given: str) -> tuple[str, dict[str, str]]:
    """Split "Esrgan:scale=4" into its name and its options."""
    name, *settings = given.split(":")
    return name, {camel_case(key): value for key, _, value in (setting.partition("=") for setting in settings)}


def _entry_called(name: str) -> Entry[Any]:
    named = [entry for entry in list_models() if is_called(entry, name)]
    if not named:
        known = [*Runtime, *(entry.name for entry in list_models())]
        raise InputError(f"{name!r} is no runtime or entry.{suggestion(name, known) or ' See: tasklib list.'}")
    first_in_task = {entry.task: entry.name for entry in reversed(named)}
    has_same_files = named[0]._variants and all(entry._variants == named[0]._variants for entry in named)
    if len(first_in_task) > 1 and not has_same_files:
        raise InputError(f"{name!r} is in several tasks. Write {listed(first_in_task.values(), 'or')}.")
    return named[0]


def _chosen_variants(entry: Entry[Any], options: dict[str, str]) -> Sequence[Variant]:
    """Return the first variant that has these options, or none for an entry that has no files of its own."""
    for variant in entry._variants:
        if _has_options(variant, options):
            return [variant]
    if options:
        wanted = listed(f"{name}={value}" for name, value in options.items())
        raise InputError(f"{entry.name} is not published with {wanted}.")
    return []


def _has_options(variant: Variant, options: dict[str, str]) -> bool:
    choice = {camel_case(name): str(value) for name, value in variant.choice.items()}
    return all(choice.get(name) in (value, f"{value}.0") for name, value in options.items())  # "1" means 1.0 too.


def runtime_files(runtime: Runtime, backend: str | None, task: Task | None) -> Iterator[str]:
    """Yield the names of a backend's npm files. With no backend, yield those of the automatic ones."""
    if runtime not in BUILDS:
        return
    builds = candidates(runtime, backend, task)
    if not builds:
        raise InputError(f"{runtime} has no backend {backend!r}.")
    for build in builds:
        yield from map(str, build.files)
    if runtime is Runtime.TFJS:
        yield from map(str, (TFJS_CONVERTER, TFJS_LAYERS))


def named_npm_files(variant: Variant) -> Iterator[str]:
    """Yield the npm files that a variant names. A TFJS model's shards lie beside its own."""
    for value in variant.options.values():
        if isinstance(value, ScriptData):
            yield str(value.file)
    for mirror in (*variant.mirrors, *variant.parts.values()):
        if isinstance(mirror, NpmFile):
            yield str(mirror)


def _packages_of(variant: Variant) -> Iterator[str]:
    """Yield the names of the npm files that a variant needs, with the shards of a TFJS model."""
    for name in named_npm_files(variant):
        yield name
        if name.endswith(".json"):
            for group in json.loads(npm_file(name).read_bytes())["weightsManifest"]:
                for shard in group["paths"]:
                    yield posixpath.join(posixpath.dirname(name), shard)
