"""What the stages of a tokenizer.json have in common."""

from collections.abc import Iterator, Mapping
from typing import Any

from tasklib.core.errors import ModelError

Settings = Mapping[str, Any]
"""One stage as the file has it. Its kind is under "type"."""


def steps_of(stage: Settings | None, key: str) -> Iterator[Settings]:
    """Yield a stage, or the steps of one that is a sequence. Each stage has its own `key` for those."""
    if stage and stage["type"] == "Sequence":
        for step in stage[key]:
            yield from steps_of(step, key)
    elif stage:
        yield stage


def lacking(what: str) -> ModelError:
    return ModelError(f"its tokenizer has {what}, which tasklib lacks.")
