"""What every result can do: turn into plain data, and describe itself to a notebook, a terminal and a painter."""

import sys
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import islice
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import NDArray

from tasklib.results.marks import Rows, camel_case, described_fields
from tasklib.results.notebook import Row, html
from tasklib.results.shapes import Shape

_NOTEBOOK_ROWS = 12


class Result:
    """The base of every task's result. A result is a dataclass, whose fields' types say how it reaches JavaScript."""

    _SHAPES: ClassVar[tuple[Shape, ...]] = ()
    """How it is drawn. A result with none cannot be."""
    _BRIEF_ROWS: ClassVar[int | None] = None
    """How many of its rows a terminal shows unless it is asked for more."""

    def __new__(cls, *_: object, **__: object) -> Self:
        # FastAPI fails on an array where a route has no annotation. This also runs when a result is unpickled.
        if encoders := sys.modules.get("fastapi.encoders"):
            encoders.ENCODERS_BY_TYPE.setdefault(np.ndarray, np.ndarray.tolist)
        return super().__new__(cls)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each finding, for pandas or a CSV file."""
        findings = getattr(self, fields(cast("Any", self))[0].name)
        return [flat(finding) for finding in findings]

    def to_dict(self) -> dict[str, Any]:
        """Return the result in JavaScript's spelling, as plain lists and dicts that `json.dumps` takes."""
        return {name: _plain(value) for name, value in respell(self).items()}

    def _rows(self) -> Iterator[Row]:
        """Yield its findings, for people to read."""
        return iter(())

    def _picture(self) -> NDArray[np.uint8] | None:
        """Return the RGBA pixels that a notebook shows above the rows."""
        pictures = [shape.field for shape in self._SHAPES if shape.kind in ("mask", "picture")]
        return getattr(self, pictures[0]) if pictures else None

    def _repr_html_(self) -> str:
        return html(islice(self._rows(), _NOTEBOOK_ROWS), self._picture())


def flat(record: Any) -> dict[str, Any]:
    """Return those of a record's fields that are one text or number."""
    values = {field: getattr(record, field.name) for field in described_fields(record.__class__)}
    return {
        field.name: value
        for field, value in values.items()
        if isinstance(value, (str, int, float)) or (value is None and not field.is_occasional)
    }


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.ravel().tolist() if isinstance(value, np.ndarray) else value


def respell(value: Any) -> Any:
    """Turn dataclasses into dicts with camelCase keys. A dict's own keys are labels, and stay as they are."""
    if isinstance(value, (str, float, int)):
        return value
    if isinstance(value, (list, tuple)):
        return [respell(item) for item in value]
    if isinstance(value, dict):
        return {key: respell(item) for key, item in value.items()}
    if is_dataclass(value):
        record = {}
        for name, key, mark, is_occasional in described_fields(value.__class__):
            item = getattr(value, name)
            if item is not None or not is_occasional:
                record[key] = item.tolist() if isinstance(mark, Rows) else respell(item)
        return record
    return value


def described_shapes(result_type: type[Result]) -> list[dict[str, str]]:
    """Return a type's shapes as the painters take them, with each field in JavaScript's spelling."""
    return [{"kind": shape.kind, "field": camel_case(shape.field)} for shape in result_type._SHAPES]
