"""Reads the files in which `sentence-transformers` says how an encoder's vectors become an embedding."""

import json
from typing import NamedTuple

from tasklib.core.recipe import EmbeddingRecipe, Pooling, Recipe, TextRecipe

_POOLINGS: dict[str, Pooling] = {
    "cls": "cls",
    "cls_token": "cls",
    "max": "max",
    "max_tokens": "max",
    "mean": "mean",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean",  # It differs from the mean only in length.
}
_APPLIED_MODULES = ("Transformer", "Pooling", "Normalize")


class Modules(NamedTuple):
    pooling_file: str | None
    unapplied: tuple[str, ...]


def read_modules(data: bytes) -> Modules:
    """Read modules.json."""
    folders = {module["type"].rpartition(".")[2]: module["path"] for module in json.loads(data)}
    others = tuple(f"a {kind} module" for kind in folders if kind not in _APPLIED_MODULES)
    return Modules(f"{folders['Pooling']}/config.json" if "Pooling" in folders else None, others)


def read_pooling(data: bytes) -> Recipe:
    """Read the pooling module's config.json. Older ones have a switch for each mode, and newer ones name it."""
    settings = json.loads(data)
    switched_on = [key.removeprefix("pooling_mode_") for key, on in settings.items() if "_mode_" in key and on]
    named = settings.get("pooling_mode") or switched_on
    mode = named if isinstance(named, str) else " and ".join(named)
    unapplied = [] if mode in _POOLINGS else [f"the pooling {mode}"]
    if not settings.get("include_prompt", True):
        unapplied.append("a pooling that leaves out the prompt")
    return Recipe(embedding=EmbeddingRecipe(_POOLINGS.get(mode), unapplied_steps=tuple(unapplied) or None))


def read_encoder_settings(data: bytes) -> Recipe:
    """Read sentence_bert_config.json."""
    settings = json.loads(data)
    length = int(settings.get("max_seq_length") or 0)
    return Recipe(text=TextRecipe(max_length=length or None, lowercase=bool(settings.get("do_lower_case")) or None))


def read_prompts(data: bytes) -> Recipe:
    """Read config_sentence_transformers.json."""
    settings = json.loads(data)
    prompts = {name: str(text) for name, text in (settings.get("prompts") or {}).items() if text}
    return Recipe(
        embedding=EmbeddingRecipe(
            prefix=prompts.get(settings.get("default_prompt_name")),
            query_prefix=prompts.get("query"),
            document_prefix=prompts.get("document") or prompts.get("passage") or prompts.get("corpus"),
        )
    )


READERS = {"sentence_bert_config.json": read_encoder_settings, "config_sentence_transformers.json": read_prompts}
