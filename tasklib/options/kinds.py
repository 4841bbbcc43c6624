"""The kinds of value that options have: how each is checked, typed in TypeScript, and written on a command line."""

import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from tasklib.core.content import LazyBytes
from tasklib.core.errors import listed


@dataclass(frozen=True)
class Kind:
    expected: str
    """What a value must be, in words."""
    convert: Callable[[Any], Any]
    """Returns a value in its one inner form, or raises TypeError or ValueError."""
    typescript: str
    from_text: Callable[[str], Any] = str
    """Reads the word after a flag."""
    flag: Literal["value", "repeated", "switch", "switch or value", "none"] = "value"
    placeholder: str = "X"
    """What stands for that word in the command's help."""


def one_of(*choices: object) -> Kind:
    """A value that equals one of the choices becomes that choice, as 1 becomes 1.0."""
    typescript = " | ".join(f'"{choice}"' if isinstance(choice, str) else str(choice) for choice in choices)
    expected = listed(map(repr, choices), "or")
    placeholder = "|".join(map(str, choices))
    return Kind(expected, lambda value: choices[choices.index(value)], typescript, placeholder=placeholder)


def _need(condition: object) -> None:
    if not condition:
        raise ValueError


def _of_type(*types: Any) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        _need(isinstance(value, types))
        return bytes(value) if isinstance(value, (bytearray, memoryview)) else value

    return convert


def _count(value: Any) -> int:
    _need(isinstance(value, Integral) and not isinstance(value, bool) and int(value) > 0)
    return int(value)


def _number(value: Any) -> float:
    _need(isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value))
    return float(value)


def _fraction(value: Any) -> float:
    _need(0 <= _number(value) <= 1)
    return float(value)


def _positive(value: Any) -> float:
    _need(_number(value) > 0)
    return float(value)


def _items(value: Any) -> tuple[Any, ...]:
    """Read a list, for which one item alone may also stand."""
    return tuple(value) if isinstance(value, (list, tuple, set, frozenset, np.ndarray)) else (value,)


def _numbers(value: Any) -> tuple[float, ...]:
    _need(_items(value))
    return tuple(map(_number, _items(value)))


def _size(value: Any) -> tuple[int, int]:
    width, height = (value, value) if isinstance(value, Integral) else value
    return _count(width), _count(height)


def _names(value: Any) -> tuple[str, ...]:
    _need(all(isinstance(name, str) for name in _items(value)))
    return _items(value)


def _names_or_meanings(value: Any) -> tuple[str, ...] | dict[str, tuple[str, ...]]:
    if not isinstance(value, Mapping):
        _need(not isinstance(value, str) or not re.search("[,;\n]", value))  # It may be meant as one name or several.
        return _names(value)
    meanings = {name: _names(texts) for name, texts in value.items()}
    _need(_names(list(meanings)) and all(meanings.values()))
    return meanings


def _all_or_names(value: Any) -> bool | tuple[str, ...]:
    return value if isinstance(value, bool) else _names(value)


def _template(value: Any) -> str:
    _need(isinstance(value, str) and "{}" in value)
    return str(value)


def _digest(value: Any) -> str:
    _need(re.fullmatch("[0-9a-fA-F]{64}", value))
    return str(value).lower()


def _headers(value: Any) -> dict[str, str]:
    headers = dict(value)
    for name, text in headers.items():
        _need(re.fullmatch(r"[\w-]+", name) and re.fullmatch("[ -~]*", text))
    return headers


def _colors(value: Any) -> tuple[tuple[int, ...], ...]:
    colors = [(red, green, blue) for red, green, blue in value]
    _need(all(isinstance(level, Integral) and 0 <= int(level) <= 255 for color in colors for level in color))
    return tuple(tuple(map(int, color)) for color in colors)


# argparse names these functions in its complaints, as in "invalid numbers value".


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def color(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def size(text: str) -> int | list[int]:
    return [int(side) for side in text.split("x")] if "x" in text else int(text)


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def header(text: str) -> tuple[str, str]:
    name, value = text.split(":", 1)
    return name, value.strip()


def version(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


_FILE_TYPES = (str, os.PathLike, bytes, bytearray, memoryview)
_as_list_or_file = _of_type(list, tuple, Mapping, *_FILE_TYPES)

SWITCH = Kind("true or false", _of_type(bool), "boolean", flag="switch")
COUNT = Kind("a whole number above 0", _count, "number", int, placeholder="N")
NUMBER = Kind("a number", _number, "number", float, placeholder="N")
FRACTION = Kind("a number from 0 to 1", _fraction, "number", float, placeholder="N")
SECONDS = Kind("a number of seconds above 0", _positive, "number", float, placeholder="SECONDS")
LENGTH = Kind("a number above 0", _positive, "number", float, placeholder="N")
COLOR = Kind('a colour such as "teal" or "#00b37e"', _of_type(str), "string", placeholder="COLOR")
BACKGROUND = Kind(
    '"blur", "remove", a colour or a picture',
    _of_type(object),
    "string | CanvasImageSource",
    placeholder="blur|remove|COLOR|FILE",
)
HIDING = Kind('"blur", "pixelate" or a colour', _of_type(str), "string", placeholder="blur|pixelate|COLOR")
CANVAS = Kind("a canvas", _of_type(object), "never", flag="none")
PER_CHANNEL = Kind("a number, or one for each channel", _numbers, "number | number[]", numbers, placeholder="N|R,G,B")
SIZE = Kind("a width and a height", _size, "number | [width: number, height: number]", size, placeholder="N|WxH")
NAME = Kind("a name", _of_type(str), "string", placeholder="NAME")
BACKEND = Kind("the name of a backend", _of_type(str), "Backend", placeholder="NAME")
PATH = Kind("a path in the model's folder", _of_type(str), "string", placeholder="PATH")
RELEASE = Kind('a release such as "3.6.0"', _of_type(str), "string", version, placeholder="N")
TEMPLATE = Kind("a sentence with {} in it", _template, "string", placeholder="TEXT")
DIGEST = Kind("64 hexadecimal digits", _digest, "string", placeholder="HEX")
NAMES = Kind("a list of class names", _names, "string[]", flag="repeated", placeholder="NAME")
NAMES_OR_MEANINGS = Kind(
    "a list of class names, or a map from each to its description or examples",
    _names_or_meanings,
    "string[] | Record<string, string | string[]>",
)
TEXT = Kind("a text", _of_type(str), "string", placeholder="TEXT")
ALL_OR_NAMES = Kind(
    "true, or a list of class names", _all_or_names, "boolean | string[]", names, "switch or value", placeholder="A,B"
)
COLORS = Kind(
    "a list of red, green and blue, 0..255, for each class",
    _colors,
    "[red: number, green: number, blue: number][]",
    color,
    "repeated",
    placeholder="R,G,B",
)
HEADERS = Kind(
    "a map from header names to one line of text each",
    _headers,
    "Record<string, string>",
    header,
    "repeated",
    placeholder="'NAME: VALUE'",
)
LISTENER = Kind("a function", _of_type(Callable), "(progress: Progress) => void", flag="none")
FILE = Kind("a URL, a path or bytes", _of_type(LazyBytes, *_FILE_TYPES), "FileSource", placeholder="NAME|FILE")
LABELS = Kind(
    "a list of names, or a file of them",
    _as_list_or_file,
    "string[] | Record<number, string> | Record<string, string | string[]> | FileSource",
    placeholder="A,B|FILE",
)
VOCAB = Kind(
    "a map from token to id, or a file",
    _as_list_or_file,
    "Record<string, number> | string[] | FileSource",
    placeholder="FILE",
)
