"""Rows as CSV that a spreadsheet opens as it was meant."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from io import StringIO
from itertools import chain
from typing import BinaryIO

from tasklib.cli.terminal import printable

Row = Mapping[str, object]

_END = b"\r\n"
"""Only a record ends in it, since no cell has a carriage return."""
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
"""The last four are the wide forms of the first, which a spreadsheet for East Asia takes for them."""


def columns_for(rows: Iterable[Row], earlier: Sequence[str] = ()) -> list[str]:
    """Return the earlier columns with those that the rows add. `error` stays last."""
    names = dict.fromkeys(chain(earlier, *rows))
    return [*([name for name in names if name != "error"] or ["input"]), "error"]


def header(columns: Sequence[str]) -> bytes:
    return _encoded([columns])


def encoded(rows: Iterable[Row], columns: Sequence[str]) -> bytes:
    cells = (map(row.get, columns) for row in rows)
    return _encoded([_kept_as_text(it) if isinstance(it, str) else it for it in row] for row in cells)


def records(file: BinaryIO) -> Iterator[bytes]:
    """Yield each whole record of a table that was written here. The file is left at the end of the latest."""
    record = b""
    while line := file.readline():
        record += line
        if record.endswith(_END):
            yield record
            record = b""


def widened(record: bytes, count: int) -> bytes:
    """Put that many empty cells before the last one."""
    csv.field_size_limit(2**31 - 1)  # A passage may be longer than the usual limit.
    [[*cells, error]] = csv.reader([record.decode()])
    return _encoded([[*cells, *[""] * count, error]])


def _encoded(rows: Iterable[Iterable[object]]) -> bytes:
    csv.writer(text := StringIO()).writerows(rows)
    return text.getvalue().encode(errors="replace")


@lru_cache(4096)  # Inputs and classes come again and again, and with --jobs one process writes for all.
def _kept_as_text(value: str) -> str:
    """A table may be shown in a terminal too."""
    is_formula = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    return "'" * is_formula + printable(value.replace("\r\n", "\n").replace("\r", "\n"))
