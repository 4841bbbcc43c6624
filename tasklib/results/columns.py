"""A long list of flat records, such as a classifier's thousand classes, kept as a column for each field.

Making the records would take a small model's whole time again, and the script tag sends the page columns anyway.
So a task may put `Columns` in its result, and Python's callers get them as a list.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np

from tasklib.core.tensors import Array

T = TypeVar("T")


@dataclass(frozen=True)
class Columns:
    record_type: Any
    values: Sequence[list[Any] | Array]
    """In the order of the type's fields."""

    def records(self) -> list[Any]:
        plain = [column.tolist() if isinstance(column, np.ndarray) else column for column in self.values]
        return list(map(self.record_type, *plain))


def in_columns(record_type: type[T], *values: list[Any] | Array) -> list[T]:
    """Return what stands for a list of records in a result, until `with_records` makes them."""
    return cast("list[T]", Columns(record_type, values))


def with_records(result: T) -> T:
    lists = {name: value.records() for name, value in vars(result).items() if isinstance(value, Columns)}
    return cast("T", replace(cast("Any", result), **lists)) if lists else result
