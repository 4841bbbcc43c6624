"""Label files, as people and tools save them."""

import re
from collections.abc import Mapping
from typing import Any

from tasklib.errors import ModelError
from tasklib.formats.text_files import decode, lines_of, parse_json

UNUSED = "???"
"""The name of a class that a numbered list skips, as TensorFlow's own label files have it."""

_MAX_CLASSES = 1_000_000


def parse_labels(data: bytes) -> tuple[str, ...]:
    """Read a name a line, with or without a leading index, or a JSON list or map."""
    text = decode(data, "labels")
    if re.match(r'\s*(\[\s*"|\{)', text):
        return labels_from(parse_json(text, "labels"))
    lines = [line.strip() for line in lines_of(text.rstrip())]
    return _numbered(lines) or labels_from([line or UNUSED for line in lines] if any(lines) else [])


def labels_from(value: Any) -> tuple[str, ...]:
    """Read a list of names, a map from index to name or back, or a file's settings that hold one."""
    if isinstance(value, Mapping):
        for key in ("labels", "id2label", "names"):
            if isinstance(value.get(key), (list, dict)):
                return labels_from(value[key])
        if all(isinstance(index, int) for index in value.values()):
            value = {index: name for name, index in value.items()}
        if value and all(str(index).isdecimal() for index in value):
            value = _by_index({int(index): name for index, name in value.items()})
    if isinstance(value, (list, tuple)) and value and all(isinstance(name, str) for name in value):
        return tuple(map(str, value))
    raise ModelError("the `labels` must be a list of class names, or a map from each index to its name.")


def _numbered(lines: list[str]) -> tuple[str, ...] | None:
    """Names by their leading index, unless the numbers are part of the names, as in "1 star", "2 stars"."""
    matches = [re.fullmatch(r"(\d+)\s*[\s:,.;]\s*(\D.*)", line) for line in lines if line]
    names = {int(match[1]): match[2] for match in matches if match}
    if not names or len(names) != len(matches):
        return None
    if len({name.rstrip("s") for name in names.values()}) == 1 < len(names):
        return None
    if min(names) == 0:
        return _by_index(names)
    return tuple(names.values()) if list(names) == list(range(1, len(names) + 1)) else None


def _by_index(names: Mapping[int, str]) -> tuple[str, ...]:
    if max(names) > _MAX_CLASSES:
        raise ModelError(f"the `labels` name class {max(names)}, and the limit is {_MAX_CLASSES}.")
    return tuple(names.get(index, UNUSED) for index in range(max(names) + 1))
