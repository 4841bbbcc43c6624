"""A row of the catalog: the files of a model on a runtime, and what those files do not say."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar, Unpack

import tasklib
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import InputError, listed
from tasklib.core.recipe import Recipe
from tasklib.core.settings import Settings
from tasklib.loading.pipelines import Plan, check_load_options
from tasklib.loading.script_data import ScriptData
from tasklib.loading.sources import Source
from tasklib.options import LOAD_OPTIONS, EntryOptions, Option
from tasklib.options.kinds import one_of
from tasklib.runtimes.packages import NpmFile
from tasklib.tasks.pipeline import R_co

if TYPE_CHECKING:
    from tasklib.api.model import Model

Index = TypeVar("Index", bound=type)


@dataclass(frozen=True)
class Variant:
    """One published file of a model, and the values of the load options that pick it."""

    mirrors: Sequence[Source | NpmFile]
    choice: Mapping[str, object] = field(default_factory=dict)
    recipe: Recipe = field(default_factory=Recipe)
    """What holds for these files alone, and not for a `model` that the caller puts in their place."""
    options: Mapping[str, ScriptData | str] = field(default_factory=dict)
    """Load options that go with these files, and are URLs or have to be fetched."""
    parts: Mapping[str, Source | NpmFile] = field(default_factory=dict)
    """For a model with several networks, the files of all but the main one."""

    def sources(self, settings: Settings) -> list[Source]:
        return [_source(mirror, settings) for mirror in self.mirrors]

    def part_sources(self, settings: Settings) -> dict[str, Source]:
        return {name: _source(file, settings) for name, file in self.parts.items()}


def _source(file: Source | NpmFile, settings: Settings) -> Source:
    return Source(file.url(settings), span=file.span) if isinstance(file, NpmFile) else file


@dataclass(frozen=True, repr=False)
class Entry(Generic[R_co]):
    """A model on a runtime, such as `ImageClassification.MobileNet.TFLite`."""

    description: str
    _variants: Sequence[Variant] = ()
    """The first is the default. With none, the caller brings the model."""
    _recipe: Recipe = field(default_factory=Recipe)
    license: str = field(default="Apache-2.0", kw_only=True)
    """The licence of a built-in model's weights."""
    megabytes: float | None = field(default=None, kw_only=True)
    """About how large the download of a built-in model's default variant is."""
    # These three follow from its place in the index.
    name: str = field(default="", kw_only=True)
    task: Task = field(default=Task.IMAGE_CLASSIFICATION, kw_only=True)
    runtime: Runtime = field(default=Runtime.TFLITE, kw_only=True)

    async def load(self, **options: Unpack[EntryOptions]) -> "Model[R_co]":
        """Download the model and its runtime, and make them ready. The options and errors are `tasklib.load`'s."""
        return await tasklib.load(self, **options)

    def __repr__(self) -> str:
        return self.name

    def _plan(self, options: Mapping[str, Any], settings: Settings) -> Plan:
        given = dict(options)
        # TFJS's release and MobileNet's own version share a name, but only a release is text.
        release = {"version": given.pop("version")} if isinstance(given.get("version"), str) else {}
        choices = self._choices()
        checked = check_load_options(self.task, self.runtime, given, choices)
        chosen = {name: checked.pop(name) for name in choices if name in checked}
        is_own_model = "model" in checked
        variant = self._variant(chosen, is_own_model)

        implied = {name: value for name, value in variant.options.items() if name not in checked}
        scripts = {name: value for name, value in implied.items() if isinstance(value, ScriptData)}
        urls = {name: value for name, value in implied.items() if name not in scripts}
        checked |= check_load_options(self.task, self.runtime, urls | release, {})
        recipe = self._recipe if is_own_model else self._recipe | variant.recipe
        sources, parts = variant.sources(settings), variant.part_sources(settings)
        return Plan(self.task, self.runtime, checked, sources, parts, recipe, scripts)

    @property
    def _is_built(self) -> bool:
        return any(isinstance(it, Source) and it.is_checkpoint for each in self._variants for it in each.mirrors)

    def _choices(self) -> dict[str, Option]:
        """The options that pick a variant, each with the values that are published."""
        choices = {}
        for name in sorted({name for variant in self._variants for name in variant.choice}):
            values = dict.fromkeys(variant.choice[name] for variant in self._variants)
            choices[name] = Option(one_of(*values), LOAD_OPTIONS[name].meaning)
        return choices

    def _variant(self, chosen: Mapping[str, object], is_own_model: bool) -> Variant:
        if not self._variants:
            return Variant([])
        for variant in self._variants:
            if all(variant.choice[name] == value for name, value in chosen.items()):
                return variant
        if is_own_model:
            return self._variants[0]
        wanted = listed(f"`{name}` {value}" for name, value in chosen.items())
        raise InputError(f"{self.name} is not published with {wanted}. Leave one of them out.")


def built(export: Entry[R_co], checkpoint: Sequence[Variant], *, megabytes: float) -> Entry[R_co]:
    """The same model as an export, built from its checkpoint."""
    return replace(export, _variants=checkpoint, megabytes=megabytes)


ENTRIES: list[Entry[Any]] = []


def index(task: Task) -> Callable[[Index], Index]:
    """Register the entries of a class that is laid out as Model.Runtime, and tell each its place."""

    def register(task_index: Index) -> Index:
        models = {name: member for name, member in vars(task_index).items() if isinstance(member, type)}
        for model_name, model in models.items():
            rows = {name: member for name, member in vars(model).items() if isinstance(member, Entry)}
            for runtime, row in rows.items():
                name = f"{task_index.__name__}.{model_name}.{runtime}"
                variants = [_for_task(variant, task) for variant in row._variants]
                entry = replace(row, _variants=variants, name=name, task=task, runtime=Runtime(runtime))
                setattr(model, runtime, entry)
                ENTRIES.append(entry)
        return task_index

    return register


def _for_task(variant: Variant, task: Task) -> Variant:
    """Which files of a folder are read, and so vendored and checked, depends on the task."""
    mirrors = [replace(mirror, task=task) if isinstance(mirror, Source) else mirror for mirror in variant.mirrors]
    return replace(variant, mirrors=mirrors)
