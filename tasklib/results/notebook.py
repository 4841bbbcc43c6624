"""How results show themselves in a notebook."""

from base64 import b64encode
from collections.abc import Iterable
from typing import NamedTuple

from tasklib.core.tensors import Array
from tasklib.results.png import png


class Row(NamedTuple):
    """One finding, for people to read."""

    share: float | None
    text: str
    color: str = "#3e7bfa"


def html(rows: Iterable[Row], pixels: Array | None) -> str:
    cells = "".join(f'<tr><td style="text-align:left">{_escaped(row.text)}</td>{_bar(row)}</tr>' for row in rows)
    if pixels is None:
        return f"<table>{cells}</table>" if cells else "<p>Nothing was found.</p>"
    return f'<img alt="The result" src="data:image/png;base64,{b64encode(png(pixels)).decode()}"><table>{cells}</table>'


def _bar(row: Row) -> str:
    if row.share is None:
        return ""
    style = f"height:.8em;border-radius:.2em;width:{max(row.share, 0):.1%};background:{row.color}"
    return f'<td style="width:10em"><div style="{style}"></div></td><td>{row.share:.1%}</td>'


def _escaped(text: str) -> str:
    from html import escape  # Its table of entities is slow to import in a browser.

    return escape(text)
