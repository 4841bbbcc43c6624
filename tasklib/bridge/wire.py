"""Python's values on their way to the page. web/page/wire.js puts them together again.

A message is one JSON text, which crosses the border many times faster than the objects that it describes, and the
arrays that were taken out of it. Its `steps` say where each array goes, so the page never guesses from a name.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, NamedTuple

import numpy as np

from tasklib.core.content import LazyBytes
from tasklib.core.errors import TasklibError
from tasklib.core.tensors import Array
from tasklib.results import Category
from tasklib.results.marks import Clamped, Offset, Rows, camel_case, described_fields
from tasklib.results.ranking import Ranking

Path = tuple[str | int, ...]

_SCALARS = (str, float, int)
_FEW_NUMBERS = 20
"""So many cross faster as text, and more as an array."""


class WithInputs(NamedTuple):
    """A result with the inputs that it came from, by name, since its offsets point into them."""

    result: object
    inputs: Mapping[str, Any]


def encode(value: object) -> tuple[str, list[Array | LazyBytes]]:
    """Return the JSON text of an answer, and its arrays, which are flat."""
    encoder = _Encoder()
    plain = encoder.plain(value, ("value",), {})
    return json.dumps({"value": plain, "steps": encoder.steps}, allow_nan=False), encoder.arrays


def encode_error(error: TasklibError) -> str:
    return json.dumps({"error": _described(error)})


def _described(error: TasklibError) -> dict[str, str]:
    message = re.sub(r"`(\w+)`", lambda option: f"`{camel_case(option[1])}`", str(error))
    return {"name": type(error).__name__, "message": message}


class _Encoder:
    def __init__(self) -> None:
        self.arrays: list[Array | LazyBytes] = []
        self.steps: list[tuple[str, Path]] = []
        """What the page does at each path: put the next "array", "clamped" or "nested", or make "rows" or "error"."""
        self._wide_places: dict[str, list[int]] = {}
        """For each text, where it has a character that takes two units of UTF-16."""

    def plain(self, value: Any, path: Path, inputs: Mapping[str, Any]) -> object:
        if value is None or isinstance(value, _SCALARS):
            return value
        if isinstance(value, WithInputs):
            return self.plain(value.result, path, value.inputs)
        if isinstance(value, (np.ndarray, LazyBytes)):
            self._set_aside(value, "array", path)
            return None
        if isinstance(value, dict):
            if set(map(type, value.values())) == {float}:  # A face has 52 blendshapes.
                return value
            return {key: self.plain(item, (*path, key), inputs) for key, item in value.items()}
        if isinstance(value, Ranking):
            return self._columns(value, path)
        if isinstance(value, tuple) and value and isinstance(value[0], str):  # A face has 478 names.
            return value
        if is_dataclass(value):
            return self._record(value, path, inputs)
        if isinstance(value, TasklibError):
            self.steps.append(("error", path))
            return _described(value)
        return [self.plain(item, (*path, index), inputs) for index, item in enumerate(value)]

    def _record(self, record: Any, path: Path, inputs: Mapping[str, Any]) -> dict[str, object]:
        plain: dict[str, object] = {}
        for name, key, mark, is_occasional in described_fields(record.__class__):
            value = getattr(record, name)
            if mark is None and type(value) in _SCALARS:  # Most fields are, and this spares them a call.
                plain[key] = value
            elif value is None and is_occasional:
                continue
            elif isinstance(mark, Rows):
                plain[key] = mark.length
                self._set_aside(value, "nested", (*path, key))
            elif isinstance(mark, Offset):
                plain[key] = self._in_utf16(inputs[mark.input], value)
            elif isinstance(mark, Clamped):
                plain[key] = None
                self._set_aside(value, "clamped", (*path, key))
            else:
                plain[key] = self.plain(value, (*path, key), inputs)
        return plain

    def _in_utf16(self, text: str, offset: int) -> int:
        if text not in self._wide_places:
            self._wide_places[text] = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]
        return offset + bisect_left(self._wide_places[text], offset)

    def _columns(self, ranking: Ranking, path: Path) -> dict[str, object]:
        columns: dict[str, object] = {}
        for field, column in zip(described_fields(Category), ranking, strict=True):
            if not isinstance(column, np.ndarray):
                columns[field.key] = column
            elif len(column) <= _FEW_NUMBERS:
                columns[field.key] = column.tolist()
            else:
                columns[field.key] = None
                self._set_aside(column.astype(np.float64), "array", (*path, field.key))
        self.steps.append(("rows", path))
        return columns

    def _set_aside(self, array: Array | LazyBytes, step: str, path: Path) -> None:
        self.arrays.append(array.ravel() if isinstance(array, np.ndarray) else array)
        self.steps.append((step, path))
