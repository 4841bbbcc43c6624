"""Building a TFLite model from a folder with config.json and safetensors. A page fetches this only if it meets one."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from tasklib.architectures import FORMAT, family_of
from tasklib.architectures.builder import Builder
from tasklib.architectures.config import Config
from tasklib.architectures.weights import Weights
from tasklib.core.content import Content
from tasklib.core.enums import Task
from tasklib.core.errors import DownloadError, ModelError, blaming
from tasklib.core.locations import file_name, within
from tasklib.core.recipe import Recipe
from tasklib.downloads.failures import ABSENT, FORBIDDEN, is_transient
from tasklib.downloads.load import Load
from tasklib.downloads.pouring import is_unchangeable, pour
from tasklib.formats.model_file import parsing
from tasklib.formats.safetensors import Header, Reader
from tasklib.formats.schemas.tflite import BUILT_MARK
from tasklib.formats.tflite_writing import written
from tasklib.host import host
from tasklib.host.interface import Stored

_WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    folder: str
    described: Recipe
    """What the settings in the folder say."""
    task: Task | None = None
    file: str | None = None
    sha256: str | None = None
    """That of its one file of weights, or of the index of its shards."""
    needs_tokenizer: bool = False
    in_float: bool = False


async def read_checkpoint(checkpoint: Checkpoint, load: Load) -> Content | None:
    """Return the built model, from the cache if the checkpoint has not changed. None if the folder has no weights."""
    settings = bytes(await load.read(within(checkpoint.folder, "config.json")))
    shards, checkpoint = await _shards(checkpoint, load)
    config = Config(settings, checkpoint.described.picture.size)
    recipe = hashlib.sha256(settings + repr((shards, config.picture_size, checkpoint.sha256)).encode()).hexdigest()

    async def make(copy: Stored | None) -> tuple[Content, str]:
        cached, *earlier = copy.validator.split("\n") if copy else [""]
        usable = copy if cached == recipe else None
        if usable and (checkpoint.sha256 or is_unchangeable(shards[0])):
            return usable.data, usable.validator
        try:
            header, versions = await _read_headers(shards, load, retries=not usable)
        except DownloadError as error:
            if usable and is_transient(error.status):
                return usable.data, usable.validator
            raise
        if usable and all(versions) and versions == earlier:
            return usable.data, usable.validator
        return await _build(checkpoint, config, header, dict(zip(shards, versions, strict=True)), load), "\n".join(
            [recipe, *versions]
        )

    try:
        built = await load.read_made(shards[0], f"built-{FORMAT}{'-float' * checkpoint.in_float}", make)
    except DownloadError as error:
        if error.status in ABSENT and len(shards) == 1 and not checkpoint.file:
            if error.status in FORBIDDEN:  # A gated repository may show its settings, and keep its weights.
                load.refusals = {shards[0]: error} | load.refusals
            return None
        raise
    _check(checkpoint, config)
    return built


async def _shards(checkpoint: Checkpoint, load: Load) -> tuple[list[str], Checkpoint]:
    name = checkpoint.file or f"{_WEIGHTS}.index.json"
    if name.endswith(".json") and (index := await load.read_if_there(within(checkpoint.folder, name))):
        await load.read(index, checkpoint.sha256)
        with parsing(name):
            names = sorted(set(json.loads(bytes(index))["weight_map"].values()))
            first, *others = (within(checkpoint.folder, shard) for shard in names)
        return [first, *others], replace(checkpoint, sha256=None, file=name)
    return [within(checkpoint.folder, checkpoint.file or _WEIGHTS)], checkpoint


async def _read_headers(shards: Sequence[str], load: Load, *, retries: bool) -> tuple[Header, list[str]]:
    """Also return a text for each file that changes whenever it does, or "" if its server offers none."""
    header: Header = {}
    versions = []
    for shard in shards:
        with blaming(file_name(shard)):
            reader, version = await pour(shard, Reader, load, retries=retries, is_probe=True)
        header |= reader.header
        versions.append(version)
    return header, versions


def _check(checkpoint: Checkpoint, config: Config) -> None:
    family = family_of(config, checkpoint.task)
    config.check_common()
    if family.reads_text and checkpoint.needs_tokenizer and not checkpoint.described.text.vocab:
        raise ModelError(
            "it has no tokenizer: neither tokenizer.json nor vocab.txt. Save the tokenizer into its folder with "
            "save_pretrained, or pass `vocab`.",
            is_undescribed=True,
        )


async def _build(
    checkpoint: Checkpoint, config: Config, header: Header, versions: dict[str, str], load: Load
) -> Content:
    _check(checkpoint, config)
    family = family_of(config, checkpoint.task)
    weights = Weights(header, family.prefix, host.keep)
    builder = Builder(weights, int8=family.int8 and not checkpoint.in_float)
    with parsing("the checkpoint"):
        family.build(builder, config)
    weights.check_all_used()
    builder.model.check_size()
    for shard, expected in versions.items():
        with blaming(file_name(shard)):
            _, version = await pour(shard, partial(Reader, weights.listeners), load, sha256=checkpoint.sha256)
            if expected and version != expected:
                raise ModelError("it changed while it was read. Load it again.")
    if any(sum(map(len, vector.pieces)) != vector.size for vector in builder.model.vectors):
        raise ModelError("it changed while it was read. Load it again.")
    return host.join(written(builder.model, {BUILT_MARK: str(FORMAT).encode()}))
