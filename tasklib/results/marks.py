"""Marks on a result's field, as in `Annotated[int, Offset("context")]`, where its type alone is not enough."""

from dataclasses import Field, dataclass, field, fields
from functools import cache
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Offset:
    """A place in the input of this name. JavaScript gets it in UTF-16 units, which is how it indexes strings."""

    input: str


@dataclass(frozen=True)
class Numbers:
    """An array. JavaScript gets it flat, and pydantic, which FastAPI answers with, as nested lists."""

    def __get_pydantic_core_schema__(self, *_: object) -> dict[str, object]:
        return {"type": "any", "serialization": {"type": "function-plain", "function": lambda array: array.tolist()}}


@dataclass(frozen=True)
class Clamped(Numbers):
    """JavaScript gets it as a Uint8ClampedArray, since ImageData takes no other kind."""


@dataclass(frozen=True)
class Rows(Numbers):
    """JavaScript gets the array as a list of rows, each a list of this many numbers."""

    length: int


@dataclass(frozen=True)
class TypeScript:
    """Its type there is narrower than Python's implies."""

    type: str


Pixels = Annotated[NDArray[np.uint8], Clamped()]
Points = Annotated[NDArray[np.float32], Rows(3)]
"""A row of x, y and z for each point."""


def occasional() -> Any:
    """Declare a field that only some results have. Where it is None, it is left out of JavaScript's spelling."""
    return field(default=None, compare=False, repr=False, metadata={"occasional": True})


def unlisted(default: object) -> Any:
    """Declare a field that only a result's own methods need, and that does not reach JavaScript."""
    return field(default=default, compare=False, repr=False, metadata={"unlisted": True})


def listed_fields(record_type: Any) -> list[Field[Any]]:
    return [each for each in fields(record_type) if "unlisted" not in each.metadata]


class Described(NamedTuple):
    """What a field's declaration says of how it leaves Python."""

    name: str
    key: str
    mark: object
    is_occasional: bool


@cache
def described_fields(record_type: Any) -> list[Described]:
    described = []
    for each in listed_fields(record_type):
        [declared, *_] = get_args(each.type) if get_origin(each.type) is Union else [each.type]
        [mark] = getattr(declared, "__metadata__", [None])
        described.append(Described(each.name, camel_case(each.name), mark, "occasional" in each.metadata))
    return described


@cache
def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)
