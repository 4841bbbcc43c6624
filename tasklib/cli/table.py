"""Rows as a CSV file that a spreadsheet opens as it was meant."""

import csv
from collections.abc import Mapping, Sequence
from io import StringIO

from tasklib.cli.terminal import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
"""The last four are the wide forms of the first, which a spreadsheet for East Asia takes for them."""


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    columns = list(dict.fromkeys(name for row in rows for name in row if name != "error")) or ["input"]
    writer = csv.DictWriter(text := StringIO(), [*columns, "error"])
    writer.writeheader()
    writer.writerows({name: _kept_as_text(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _kept_as_text(value: object) -> object:
    """A table may be shown in a terminal too."""
    if not isinstance(value, str):
        return value
    is_formula = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    return "'" * is_formula + printable(value.replace("\r\n", "\n").replace("\r", "\n"))
