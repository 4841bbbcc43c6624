"""Getting a model's files: from a file or a folder, and from the first mirror that has them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from tasklib.core.concurrency import together
from tasklib.core.content import Content
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import DownloadError, ModelError, blaming
from tasklib.core.recipe import Recipe
from tasklib.downloads import files
from tasklib.formats import custom_vision, onnx, teachable_machine, tfjs, ultralytics
from tasklib.formats.labels import parse_labels
from tasklib.formats.model_file import ModelFile
from tasklib.formats.recognition import read_model_file
from tasklib.host import IN_BROWSER
from tasklib.host.interface import Fetch
from tasklib.loading import hub

T = TypeVar("T")

SUFFIXES = {".tflite": Runtime.TFLITE, ".onnx": Runtime.ONNX, ".ort": Runtime.ONNX, ".json": Runtime.TFJS}
"""The runtime that a file's name suggests, so that it can download beside the file."""

MAIN_PART = "main"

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

    location: files.Reference | Content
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

    @property
    def name(self) -> str:
        return files.describe(self.location)

    @property
    def address(self) -> str:
        """The URL or path of the location, if it is not bytes."""
        return (
            "" if isinstance(self.location, Content) else hub.folder_url(self.location) or files.locate(self.location)
        )

    @property
    def likely_runtime(self) -> Runtime | None:
        return _runtime_of(self.file or self.name)


def _runtime_of(name: str) -> Runtime | None:
    return next((runtime for suffix, runtime in SUFFIXES.items() if name.lower().endswith(suffix)), None)


async def read_model(mirrors: Sequence[Source], fetch: Fetch, wanted: Runtime | None = None) -> ModelFile:
    """Read the first copy that can be had. In a folder with several formats, `wanted` chooses."""
    failures = []
    for source in mirrors:
        try:
            async with files.cached_on_success(fetch) as tried:
                return await _read(source, tried, wanted)
        except DownloadError as error:
            if len(mirrors) == 1:
                raise
            failures.append(str(error))
    raise DownloadError(" ".join(failures))


async def _read(source: Source, fetch: Fetch, wanted: Runtime | None) -> ModelFile:
    address, checked = source.address, replace(fetch, sha256=source.sha256)
    if isinstance(source.location, Content) or source.span:
        return await _parse(source.name, await read_file(source, fetch), None, fetch)
    if source.file or source.part != MAIN_PART or files.is_folder(address):
        if model := await _read_folder(source, fetch, wanted):
            return model
        raise _no_model_in(source, wanted)
    if address.startswith("http") and not source.likely_runtime:  # It may be a folder that lacks its slash.
        if data := await files.read_if_there(address, checked):
            return await _parse(source.name, data, address, fetch)
        if model := await _read_folder(source, fetch, wanted):
            return model
    return await _parse(source.name, await files.read_lazily(address, checked), address, fetch)


async def read_file(source: Source, fetch: Fetch) -> Content:
    """Read a source that is one file, a part of one, or a named file of a folder."""
    location: str | Content = source.location if isinstance(source.location, Content) else source.address
    if source.file:
        location = files.within(source.address, source.file)
    data = await files.read_lazily(location, replace(fetch, sha256=source.sha256))
    return data[slice(*source.span)] if source.span else data


async def _read_folder(source: Source, fetch: Fetch, wanted: Runtime | None) -> ModelFile | None:
    async def network() -> ModelFile | None:
        read = files.read_lazily if source.file else files.read_if_there
        for name in [source.file] if source.file else _candidates(source, wanted):
            path = files.within(source.address, name)
            if (data := await read(path, replace(fetch, sha256=source.sha256))) is not None:
                return await _parse(source.name, data, path, fetch)
        return None

    if not source.is_described:
        return await network()
    model: ModelFile | None
    model, described = await together(network(), hub.read_recipe(source.address, fetch, source.task))
    return replace(model, recipe=model.recipe | described) if model else None


def holds_model(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _candidates(Source(folder), None))


def _usual_names(part: str, wanted: Runtime | None) -> list[str]:
    names = _USUAL_NAMES
    if part != MAIN_PART:
        names = (f"onnx/{part}_model_quantized.onnx", f"onnx/{part}_model.onnx", f"{part}.onnx", f"{part}.tflite")
    if part == "decoder":  # Optimum writes several, of which only the merged one both starts and goes on.
        names = ("onnx/decoder_model_merged_quantized.onnx", "onnx/decoder_model_merged.onnx", *names)
    return [name for name in names if wanted in (None, _runtime_of(name))]


def _candidates(folder: Source, wanted: Runtime | None) -> list[str]:
    """The names to try in a folder. In one that can be listed, a model of any name will do if it is the only one."""
    names = _usual_names(folder.part, wanted)
    if folder.part == MAIN_PART and not files.is_url(folder.address):
        present = [path.name for path in Path(folder.address).expanduser().iterdir()]
        models = [name for name in present if _runtime_of(name) in (Runtime.TFLITE, Runtime.ONNX)]
        if len(models) == 1 and wanted in (None, _runtime_of(models[0])):
            names.append(models[0])
    return names


def _no_model_in(source: Source, wanted: Runtime | None) -> DownloadError:
    names = ", ".join(_usual_names(source.part, wanted))
    cors = (
        " If the model is there, check the network, and that its server allows this page (CORS)." if IN_BROWSER else ""
    )
    return DownloadError(
        f"{source.name} is absent or private, or has none of {names}. Name another with `file`, "
        f"or make one from a Hugging Face checkpoint with: tasklib convert.{cors}",
        status=404,
    )


async def _parse(name: str, data: Content, location: str | None, fetch: Fetch) -> ModelFile:
    """Read a model's main file, and the files beside it that belong to it."""
    with blaming(name):
        model = read_model_file(name, data)
        if model.format is Runtime.TFJS:
            model = tfjs.with_weights(model, await _read_weights(model, location, fetch))
        elif model.external_files:
            model = onnx.with_external_data(model, await _read_weights(model, location, fetch))
    return replace(model, recipe=await _makers_recipe(model, location, fetch) | model.recipe)


async def _makers_recipe(model: ModelFile, location: str | None, fetch: Fetch) -> Recipe:
    """What follows from the tool that made a model, and from the file that this tool writes beside it."""
    if teachable_machine.made(model):
        labels = await _read_beside(location, teachable_machine.labels_file(model), fetch, parse_labels)
        return teachable_machine.implied_recipe(model) | Recipe(labels=labels)
    if custom_vision.made(model):
        labels = await _read_beside(location, custom_vision.LABELS_FILE, fetch, parse_labels)
        return custom_vision.implied_recipe(model) | Recipe(labels=labels)
    if ultralytics.may_have_file(model):
        return await _read_beside(location, ultralytics.METADATA_FILE, fetch, ultralytics.read_file) or Recipe()
    return Recipe()


async def _read_weights(model: ModelFile, location: str | None, fetch: Fetch) -> dict[str, Content]:
    """Read the files of weights that a model names, from beside it and nowhere else."""
    names = model.external_files
    if not names:
        return {}
    if location is None or location.startswith(("blob:", "data:")):
        main_file = "model.json" if model.format is Runtime.TFJS else "the model"
        raise ModelError(
            f"its weights are in files beside it, such as {names[0]}. Pass the URL or path of {main_file}."
        )
    # TFJS writes the names as in a URL, and ONNX as on a disk.
    needs_quoting = model.format is Runtime.ONNX and files.is_url(location)
    paths = [files.beside(location, quote(name) if needs_quoting else name) for name in names]
    contents = await together(*(files.read_lazily(path, fetch) for path in paths))
    return dict(zip(names, contents, strict=True))


async def _read_beside(location: str | None, name: str, fetch: Fetch, parse: Callable[[bytes], T]) -> T | None:
    if location is None or location.startswith(("blob:", "data:")):
        return None
    data = await files.read_if_there(files.beside(location, name), fetch)
    with blaming(name):
        return parse(bytes(data)) if data else None
