"""Hugging Face's repositories, and folders in their layout: where they are, and which of their files to read."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar
from urllib.parse import quote

from tasklib.core.concurrency import together
from tasklib.core.enums import Task
from tasklib.core.errors import DownloadError, InputError, blaming
from tasklib.core.locations import Reference, within
from tasklib.core.recipe import EmbeddingRecipe, Recipe
from tasklib.core.settings import HUB, Settings
from tasklib.downloads.load import Load
from tasklib.formats import hub_settings, sentence_transformers
from tasklib.formats.hub_preprocessor import read_preprocessor
from tasklib.formats.labels import parse_labels
from tasklib.formats.model_file import parsing
from tasklib.formats.vocabulary import read_vocab
from tasklib.host.interface import NO_ANSWER
from tasklib.tasks import pipeline_class

T = TypeVar("T")

USUAL_FILES = {
    "text": ("config.json", "tokenizer.json", "tokenizer_config.json"),
    "picture": ("config.json", "preprocessor_config.json"),
    "sound": ("config.json", "tokenizer.json", "generation_config.json"),
}
"""What `read_recipe` reads of any model with a kind of input. The script tag fetches it beforehand."""


def folder_url(reference: Reference, settings: Settings) -> str | None:
    """Where `hf:owner/name@revision` is, or None for any other reference."""
    if not isinstance(reference, str) or not reference.startswith("hf:"):
        return None
    if not (match := re.fullmatch(r"hf:(\w[\w.-]*/\w[\w.-]*)(?:@(\w\S*))?", reference)):
        raise InputError(f"{reference!r} is not a Hugging Face model. Write hf:owner/name, or hf:owner/name@revision.")
    return f"{settings.hub}{match[1]}/resolve/{quote(match[2] or 'main', safe='')}/"


def without_mirror(url: str, settings: Settings) -> str:
    """The address that a page asks for, which knows nothing of this machine's HF_ENDPOINT."""
    return HUB + url.removeprefix(settings.hub) if url.startswith(settings.hub) else url


@dataclass(frozen=True)
class _Folder:
    address: str
    load: Load

    async def read(self, name: str, parse: Callable[[bytes], T], *, is_needed: bool = False) -> T | None:
        read = self.load.read if is_needed else self.load.read_if_there
        data = await read(within(self.address, name))
        if data is None:
            return None
        with blaming(name), parsing("the file"):
            return parse(bytes(data))


async def read_recipe(address: str, load: Load, task: Task | None) -> Recipe:
    """Read what the files beside a model say of it. Any of them may be absent.

    A file that only one task needs is asked for by no other, whose cache would lack it offline.
    """
    folder = _Folder(address, load)
    config = await folder.read("config.json", hub_settings.read_config)
    if config is None:
        return Recipe(labels=await folder.read("labels.txt", parse_labels))
    has_tokenizer = _has_tokenizer(config, task)
    try:
        return await (_of_text_model(folder, config, task) if has_tokenizer else _of_picture_model(folder, config))
    except DownloadError as error:
        if has_tokenizer == config.has_vocab_size or error.status != NO_ANSWER:
            raise
        return config.recipe  # A cache that was filled by going by `vocab_size` lacks these files, and opens offline.


def _has_tokenizer(config: hub_settings.Config, task: Task | None) -> bool:
    """The task knows best: BEiT has a `vocab_size` although it takes pictures, and a text model may lack one."""
    kinds = pipeline_class(task).INPUTS.values() if task else ()
    if "picture" in kinds:
        return False
    return "text" in kinds or config.has_vocab_size


async def _of_picture_model(folder: _Folder, config: hub_settings.Config) -> Recipe:
    read = partial(read_preprocessor, model_type=config.model_type)
    return config.recipe | (await folder.read("preprocessor_config.json", read) or Recipe())


async def _of_text_model(folder: _Folder, config: hub_settings.Config, task: Task | None) -> Recipe:
    if config.model_type == "whisper":
        tokenizer, settings = await together(
            folder.read("tokenizer.json", read_vocab),
            folder.read("generation_config.json", hub_settings.read_generation_settings),
        )
        return config.recipe | (tokenizer or Recipe()) | (settings or Recipe())
    if task is Task.TEXT_EMBEDDING:
        both: list[Recipe] = await together(_with_tokenizer(folder, config.recipe), _embedding(folder))
        return both[0] | both[1]
    return await _with_tokenizer(folder, config.recipe)


async def _with_tokenizer(folder: _Folder, recipe: Recipe) -> Recipe:
    positions = recipe.text.max_length
    read_together: list[Recipe | None] = await together(
        folder.read("tokenizer.json", read_vocab),
        folder.read("tokenizer_config.json", lambda data: hub_settings.read_tokenizer_settings(data, positions)),
    )
    tokenizer, settings = read_together
    recipe |= settings or Recipe()
    tokenizer = tokenizer or await folder.read("vocab.txt", read_vocab)
    if tokenizer is None:  # All that can be said is the name of the tokenizer's class.
        return recipe
    return replace(recipe, text=replace(recipe.text, foreign_tokenizer=None)) | tokenizer


async def _embedding(folder: _Folder) -> Recipe:
    modules = await folder.read("modules.json", sentence_transformers.read_modules)
    if modules is None:
        return Recipe()
    reads = [folder.read(name, parse) for name, parse in sentence_transformers.READERS.items()]
    if modules.pooling_file:
        reads.append(folder.read(modules.pooling_file, sentence_transformers.read_pooling, is_needed=True))
    recipe = Recipe(embedding=EmbeddingRecipe(unapplied_steps=modules.unapplied or None))
    for described in await together(*reads):
        recipe |= described or Recipe()
    return recipe
