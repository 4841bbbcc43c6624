"""Hugging Face's repositories, and folders in their layout: where they are, and which of their files to read."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar
from urllib.parse import quote

from tasklib.errors import InputError, blaming
from tasklib.formats import hub_settings
from tasklib.formats.hub_preprocessor import read_preprocessor
from tasklib.formats.labels import parse_labels
from tasklib.formats.model_file import parsing
from tasklib.formats.vocabulary import read_vocab
from tasklib.host import files
from tasklib.host.concurrency import together
from tasklib.host.interface import Fetch
from tasklib.recipe import Recipe

T = TypeVar("T")

_HUB = "https://huggingface.co/"

TEXT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
PICTURE_FILES = ("config.json", "preprocessor_config.json")
"""What `read_recipe` reads of a usual model of each kind. The script tag fetches these beforehand."""


def folder_url(reference: files.Reference) -> str | None:
    """Where `hf:owner/name@revision` is, or None for any other reference."""
    if not isinstance(reference, str) or not reference.startswith("hf:"):
        return None
    if not (match := re.fullmatch(r"hf:(\w[\w.-]*/\w[\w.-]*)(?:@(\w\S*))?", reference)):
        raise InputError(f"{reference!r} is not a Hugging Face model. Write hf:owner/name, or hf:owner/name@revision.")
    return f"{_endpoint()}{match[1]}/resolve/{quote(match[2] or 'main', safe='')}/"


def without_mirror(url: str) -> str:
    """The address that a page asks for, which knows nothing of this machine's HF_ENDPOINT."""
    return _HUB + url.removeprefix(_endpoint()) if url.startswith(_endpoint()) else url


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or _HUB).rstrip("/") + "/"


async def read_recipe(folder: str, fetch: Fetch) -> Recipe:
    """Read what the files beside a model say of it. Any of them may be absent."""

    async def read(name: str, parse: Callable[[bytes], T]) -> T | None:
        data = await files.read_if_there(files.within(folder, name), fetch)
        if data is None:
            return None
        with blaming(name), parsing("the file"):
            return parse(bytes(data))

    config = await read("config.json", hub_settings.read_config)
    if config is None:
        return Recipe(labels=await read("labels.txt", parse_labels))
    recipe = config.recipe
    if not config.reads_text:
        preprocessor = await read("preprocessor_config.json", lambda data: read_preprocessor(data, config.model_type))
        return recipe | (preprocessor or Recipe())

    positions = recipe.text.max_length
    read_together: list[Recipe | None] = await together(
        read("tokenizer.json", read_vocab),
        read("tokenizer_config.json", lambda data: hub_settings.read_tokenizer_settings(data, positions)),
    )
    tokenizer, settings = read_together
    recipe |= settings or Recipe()
    tokenizer = tokenizer or await read("vocab.txt", read_vocab)
    if tokenizer is None:  # All that can be said is the name of the tokenizer's class.
        return recipe
    return replace(recipe, text=replace(recipe.text, foreign_tokenizer=None)) | tokenizer
