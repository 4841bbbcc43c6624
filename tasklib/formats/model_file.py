"""A model as it was read from its files, and the error for a file that cannot be read."""

import json
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from tasklib.core.content import Content
from tasklib.core.enums import Runtime
from tasklib.core.errors import ModelError
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Signature


@dataclass(frozen=True)
class ModelFile:
    name: str
    format: Runtime
    """The runtime whose format it is in."""
    data: Content = field(repr=False)
    signature: Signature
    recipe: Recipe = field(default_factory=Recipe)
    metadata: Mapping[str, str] = field(default_factory=dict)
    """Descriptions for people to read, such as its author and licence."""
    external_files: tuple[str, ...] = ()
    """The files of weights that it names, if it keeps them apart from the graph."""
    weights: tuple[Content, ...] = field(default=(), repr=False)
    """Their content, in the same order, once they have been read."""

    def __post_init__(self) -> None:
        if not self.signature.outputs:
            raise ModelError("it has no outputs, so it is damaged or cut off. Get the file again.")


@contextmanager
def parsing(what: str, *also: type[Exception]) -> Iterator[None]:
    """Turn the errors that a damaged file causes in a reader, and those in `also`, into a `ModelError`."""
    parse_errors: tuple[type[Exception], ...] = (
        struct.error,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        *also,
    )
    try:
        yield
    except parse_errors as error:
        # A reader's own words, such as "unpack_from requires a buffer", mean nothing to a user.
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ModelError(f"{what} is damaged or cut off{where}. Get the file again.") from error
