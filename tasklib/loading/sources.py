"""Getting a model's files: from a file or a folder, and from the first mirror that has them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from tasklib.core.concurrency import together
from tasklib.core.content import Content
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import DownloadError, ModelError, blaming
from tasklib.core.locations import Reference, beside, describe, file_name, is_folder, is_in_a_folder, is_url, within
from tasklib.core.recipe import Recipe
from tasklib.core.settings import Settings
from tasklib.downloads.failures import all_failed
from tasklib.downloads.load import Load, locate
from tasklib.formats import custom_vision, onnx, teachable_machine, tfjs, ultralytics
from tasklib.formats.labels import parse_labels
from tasklib.formats.model_file import ModelFile
from tasklib.formats.recognition import read_model_file
from tasklib.host import network
from tasklib.loading import hub

T = TypeVar("T")

SUFFIXES = {".tflite": Runtime.TFLITE, ".onnx": Runtime.ONNX, ".ort": Runtime.ONNX, ".json": Runtime.TFJS}
"""The runtime that a file's name suggests, so that it can download beside the file."""

MAIN_PART = "main"

_CHECKPOINT_FILES = (".safetensors", ".safetensors.index.json")
_USUAL_NAMES: tuple[str, ...] = (
    "onnx/model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.json",
    "model.tflite",
    "model_unquant.tflite",
)


@dataclass(frozen=True)
class Source:
    """Where one copy of a model is, or the model itself."""

    location: Reference | Content
    sha256: str | None = None
    file: str | None = None
    """Where the location is a folder: the model's path in it."""
    part: str = MAIN_PART
    """Which network it is, for a model that has several. They lie in one folder, and are named after their parts."""
    span: tuple[int, int] | None = None
    """Where the model starts and ends, in a file that packs several."""
    task: Task | None = None
    """What it is loaded for, which decides the files of its folder that are read."""
    is_described: bool = True
    """Whether the settings in its folder are about it. They are about only the first of several networks."""
    needs_tokenizer: bool = False
    """Whether a text model must have one, since the caller gives none."""
    once_at: tuple[str, ...] = ()
    """Where earlier releases took it from, with no hash. As a last resort, the cache is asked for those."""

    @property
    def is_checkpoint(self) -> bool:
        return (self.file or "").endswith(_CHECKPOINT_FILES)

    @property
    def name(self) -> str:
        return describe(self.location)

    def address(self, settings: Settings) -> str:
        """The URL or path of the location, if it is not bytes."""
        if isinstance(self.location, Content):
            return ""
        return hub.folder_url(self.location, settings) or locate(self.location)

    @property
    def likely_runtime(self) -> Runtime | None:
        return _runtime_of(self.file or self.name)


def _runtime_of(name: str) -> Runtime | None:
    return next((runtime for suffix, runtime in SUFFIXES.items() if name.lower().endswith(suffix)), None)


async def read_model(mirrors: Sequence[Source], load: Load, wanted: Runtime | None = None) -> ModelFile:
    """Read the first copy that can be had. In a folder with several formats, `wanted` chooses."""
    failures = []
    for source in mirrors:
        try:
            return await _read(source, load, wanted)
        except DownloadError as error:
            failures.append(error)
    for location in mirrors[0].once_at:
        with suppress(DownloadError):
            return await _read(replace(mirrors[0], location=location, sha256=None), load.offline(), wanted)
    raise all_failed(failures) if failures[1:] else failures[0]


async def _read(source: Source, load: Load, wanted: Runtime | None) -> ModelFile:
    address = source.address(load.settings)
    if not address or source.span:
        return await _parse(source.name, await read_file(source, load), None, load)
    if address.partition("?")[0].endswith(_CHECKPOINT_FILES):
        source = replace(source, location=beside(address, ""), file=file_name(address))
    if source.file or source.part != MAIN_PART or is_folder(address):
        if model := await _read_folder(source, load, wanted):
            return model
        raise _no_model_in(source, load, wanted)
    if address.startswith("http") and not source.likely_runtime:  # It may be a folder that lacks its slash.
        if data := await load.read_if_there(address, source.sha256, may_be_folder=True):
            return await _parse(source.name, data, address, load)
        if model := await _read_folder(source, load, wanted):
            return model
    return await _parse(source.name, await load.read(address, source.sha256), address, load)


async def read_file(source: Source, load: Load) -> Content:
    """Read a source that is one file, a part of one, or a named file of a folder."""
    address = source.address(load.settings)
    data = await load.read(within(address, source.file) if source.file else address or source.location, source.sha256)
    return data[slice(*source.span)] if source.span else data


async def _read_folder(source: Source, load: Load, wanted: Runtime | None) -> ModelFile | None:
    folder = source.address(load.settings)

    async def read_export() -> ModelFile | None:
        if source.is_checkpoint:
            return None
        read = load.read if source.file else load.read_if_there
        for name in [source.file] if source.file else _candidates(folder, source.part, wanted):
            if (data := await read(within(folder, name), source.sha256)) is not None:
                return await _parse(source.name, data, within(folder, name), load)
        return None

    if not source.is_described:
        return await read_export()
    model: ModelFile | None
    model, described = await together(read_export(), hub.read_recipe(folder, load, source.task))
    if not model and source.part == MAIN_PART and wanted in (None, Runtime.TFLITE):
        model = await _build(source, folder, described, load)
    return replace(model, recipe=model.recipe | described) if model else None


async def _build(source: Source, folder: str, described: Recipe, load: Load) -> ModelFile | None:
    """Build the model from the folder's checkpoint, if it has one."""
    if not source.file and await load.read_if_there(within(folder, "config.json")) is None:
        return None
    await network.install("checkpoint")
    from tasklib.loading.checkpoints import Checkpoint, read_checkpoint

    checkpoint = Checkpoint(folder, described, source.task, source.file, source.sha256, source.needs_tokenizer)
    with blaming(source.name):
        data = await read_checkpoint(checkpoint, load)
        return read_model_file(source.name, data) if data else None


def holds_model(folder: Path) -> bool:
    return any((folder / name).is_file() for name in [*_candidates(str(folder), MAIN_PART, None), "config.json"])


def _usual_names(part: str, wanted: Runtime | None) -> list[str]:
    names = _USUAL_NAMES
    if part != MAIN_PART:
        names = (f"onnx/{part}_model_quantized.onnx", f"onnx/{part}_model.onnx", f"{part}.onnx", f"{part}.tflite")
    if part == "decoder":  # Optimum writes several, of which only the merged one both starts and goes on.
        names = ("onnx/decoder_model_merged_quantized.onnx", "onnx/decoder_model_merged.onnx", *names)
    return [name for name in names if wanted in (None, _runtime_of(name))]


def _candidates(folder: str, part: str, wanted: Runtime | None) -> list[str]:
    """The names to try in a folder. In one that can be listed, a model of any name will do if it is the only one."""
    names = _usual_names(part, wanted)
    if part == MAIN_PART and not is_url(folder):
        present = [path.name for path in Path(folder).expanduser().iterdir()]
        models = [name for name in present if _runtime_of(name) in (Runtime.TFLITE, Runtime.ONNX)]
        if len(models) == 1 and wanted in (None, _runtime_of(models[0])):
            names.append(models[0])
    return names


def _no_model_in(source: Source, load: Load, wanted: Runtime | None) -> DownloadError:
    names = ", ".join(_usual_names(source.part, wanted))
    if source.part == MAIN_PART and wanted in (None, Runtime.TFLITE):
        names += " and config.json with model.safetensors (pickled .bin weights are never read)"
    refusal = next(iter(load.refusals.values()), None)
    return DownloadError(
        f"{source.name} is absent or private, or has none of {names}. Name another with `file`, "
        f"or make one from a Hugging Face checkpoint with: tasklib convert. {refusal or ''}".rstrip(),
        status=refusal.status if refusal else 404,
        is_absent=True,
    )


async def _parse(name: str, data: Content, location: str | None, load: Load) -> ModelFile:
    """Read a model's main file, and the files beside it that belong to it."""
    with blaming(name):
        model = read_model_file(name, data)
        if model.format is Runtime.TFJS:
            model = tfjs.with_weights(model, await _read_weights(model, location, load))
        elif model.external_files:
            model = onnx.with_external_data(model, await _read_weights(model, location, load))
    return replace(model, recipe=await _makers_recipe(model, location, load) | model.recipe)


async def _makers_recipe(model: ModelFile, location: str | None, load: Load) -> Recipe:
    """What follows from the tool that made a model, and from the file that this tool writes beside it."""
    if teachable_machine.made(model):
        labels = await _read_beside(location, teachable_machine.labels_file(model), load, parse_labels)
        return teachable_machine.implied_recipe(model) | Recipe(labels=labels)
    if custom_vision.made(model):
        labels = await _read_beside(location, custom_vision.LABELS_FILE, load, parse_labels)
        return custom_vision.implied_recipe(model) | Recipe(labels=labels)
    if ultralytics.may_have_file(model):
        return await _read_beside(location, ultralytics.METADATA_FILE, load, ultralytics.read_file) or Recipe()
    return Recipe()


async def _read_weights(model: ModelFile, location: str | None, load: Load) -> dict[str, Content]:
    """Read the files of weights that a model names, from beside it and nowhere else."""
    names = model.external_files
    if not names:
        return {}
    if location is None or not is_in_a_folder(location):
        main_file = "model.json" if model.format is Runtime.TFJS else "the model"
        raise ModelError(
            f"its weights are in files beside it, such as {names[0]}. Pass the URL or path of {main_file}."
        )
    # TFJS writes the names as in a URL, and ONNX as on a disk.
    needs_quoting = model.format is Runtime.ONNX and is_url(location)
    paths = [beside(location, quote(name) if needs_quoting else name) for name in names]
    contents = await together(*(load.read(path) for path in paths))
    return dict(zip(names, contents, strict=True))


async def _read_beside(location: str | None, name: str, load: Load, parse: Callable[[bytes], T]) -> T | None:
    if location is None or not is_in_a_folder(location):
        return None
    data = await load.read_if_there(beside(location, name))
    with blaming(name):
        return parse(bytes(data)) if data else None
