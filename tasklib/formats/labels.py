"""Reads label files, in the many forms in which people and tools save them."""

import csv
import re
from collections.abc import Mapping, Sequence
from typing import Any

from tasklib.core.errors import ModelError
from tasklib.core.recipe import Recipe, TextRecipe
from tasklib.formats import data_yaml
from tasklib.formats.text_files import decode, lines_of, parse_json

UNNAMED = ""
"""Stands for a class that a file skips. Only the model can tell whether there is such a class."""

FIXED_CLASSES = (
    "its classes are fixed, so the `labels` must be a list of class names, or a map from each index to its name."
)

_LIST_KEYS = ("labels", "id2label", "names")
"""Under which a file of settings keeps its labels."""
_MAX_CLASSES = 1_000_000
_LINES_SEARCHED_FOR_HEADINGS = 5
_ID_HEADING = re.compile(r"#|no\.?|((class|label|category)[ _]?)?(id|index|idx|number)", re.IGNORECASE)
_NAME_HEADINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (r"display[ _]?name", r"((class|label|category)[ _]?)?names?", r"class(es)?|labels?|categor(y|ies)")
]
"""The headings that a column of names can have. If a table has several such columns, the earliest pattern wins."""

_COMMENT = re.compile(r"(#+|//)\s+\S.*|#{2,}|`{3}\w*")
_INDEX_FIRST = re.compile(r"(?P<index>[0-9]+)(\s*[:,;]\s*|[.)]\s+|[.)](?=\D)|\s+-\s+|\s+)(?P<name>\S.*)")
_INDEX_LAST = re.compile(r"(?P<name>.*\S)\s*[,;\t]\s*(?P<index>[0-9]+)")
_LABEL_MAP_FIELD = re.compile(r"""(\w+)\s*:\s*("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+)|([{}])|#.*""")


def parse_labels(data: bytes) -> tuple[str, ...]:
    """Read JSON, a label_map.pbtxt, a data.yaml, a table with headings, or a name on each line.

    A name stands at its own index, so a file that counts from 1 starts with `UNNAMED`.
    """
    text = decode(data, "labels")
    lines = [line for line in lines_of(text.rstrip()) if not _COMMENT.fullmatch(line.strip())]
    content = "\n".join(lines)
    if re.match(r"""\s*(\[\s*["'{]|\{)""", content):
        return labels_from(parse_json(content, "labels"))
    if re.search(r"^\s*item\s*:?\s*\{", content, re.MULTILINE):
        return _read_label_map(content)
    if (names := data_yaml.class_names(lines)) is not None:
        return labels_from(names)
    lines = [line.strip() for line in lines]
    labels = _read_table(lines) or _read_numbered_lines(lines) or tuple(lines)
    if not any(labels):
        raise ModelError("the file of `labels` has no class names in it.")
    return labels


def labels_from(value: Any) -> tuple[str, ...]:
    """Read a list of names, a map from index to name or back, or a file's settings that hold one."""
    if isinstance(value, Mapping):
        for key in _LIST_KEYS:
            if isinstance(value.get(key), (list, dict)):
                return labels_from(value[key])
        if all(isinstance(index, int) for index in value.values()):
            value = {index: name for name, index in value.items()}
        if value and all(str(index).isdecimal() for index in value):
            value = _by_index([(int(index), name) for index, name in value.items()])
    if isinstance(value, (list, tuple)) and value and all(isinstance(name, str) for name in value):
        return tuple(map(str, value))
    raise ModelError("the `labels` must be a list of class names, or a map from each index to its name.")


def read_labels(data: bytes) -> Recipe:
    """Read the file that a caller gives as `labels`. One in JSON may also say what each label means."""
    text = decode(data, "labels")
    if text.lstrip().startswith("{") and _has_meanings(value := parse_json(text, "labels")):
        return recipe_from_labels(value)
    return Recipe(labels=parse_labels(data))


def recipe_from_labels(value: Any) -> Recipe:
    if not _has_meanings(value):
        return Recipe(labels=labels_from(value))
    meanings = {name: (texts,) if isinstance(texts, str) else tuple(texts) for name, texts in value.items()}
    return Recipe(labels=tuple(meanings), text=TextRecipe(meanings=meanings))


def _has_meanings(value: Any) -> bool:
    """Whether it maps names to descriptions or examples, and is none of the maps that `labels_from` reads."""
    if not isinstance(value, Mapping) or not value or any(isinstance(value.get(key), list) for key in _LIST_KEYS):
        return False
    texts = [[each] if isinstance(each, str) else each for each in value.values()]
    are_texts = all(isinstance(each, (list, tuple)) and set(map(type, each)) == {str} for each in texts)
    return are_texts and set(map(type, value)) == {str} and not all(name.isdecimal() for name in value)


def is_heading(line: str) -> bool:
    """Tell whether a line reads like the heading of a column of names."""
    return any(heading.fullmatch(line.removesuffix(":")) for heading in _NAME_HEADINGS)


def _read_label_map(text: str) -> tuple[str, ...]:
    """Read a label map of TensorFlow's Object Detection API. An item's keypoints have ids too, one level deeper."""
    items: list[dict[str, str]] = []
    depth = 0
    for key, value, brace in _LABEL_MAP_FIELD.findall(text):
        if brace == "{" and depth == 0:
            items.append({})
        if brace:
            depth += 1 if brace == "{" else -1
        elif key and depth == 1:
            is_quoted = value[0] in "\"'"
            items[-1][key] = re.sub(r"""\\(["'\\])""", r"\1", value[1:-1]) if is_quoted else value
    named = [(item.get("id", ""), item.get("display_name") or item.get("name", "")) for item in items]
    if depth or not named or not all(index.isdecimal() and name for index, name in named):
        raise ModelError("the file of `labels` is a label map that is cut off, or has an item with no id or name.")
    return _by_index([(int(index), name) for index, name in named])


def _read_table(lines: Sequence[str]) -> tuple[str, ...] | None:
    """Read a spreadsheet's export, or return None if there are no headings. Lines above the headings are a title."""
    for start, line in enumerate(lines[:_LINES_SEARCHED_FOR_HEADINGS]):
        for delimiter in ",;\t":
            if delimiter not in line:
                continue
            headings, *rows = _cells(lines[start:], delimiter)
            name_column = _find_column(headings, _NAME_HEADINGS)
            if name_column is None:
                continue
            id_column = _find_column(headings, [_ID_HEADING])
            if id_column is None and not headings[0]:  # pandas writes its index under no heading.
                id_column = 0
            return _read_column([row for row in rows if any(row)], name_column, id_column)
    return None


def _find_column(headings: Sequence[str], patterns: Sequence[re.Pattern[str]]) -> int | None:
    for pattern in patterns:
        for column, heading in enumerate(headings):
            if pattern.fullmatch(heading):
                return column
    return None


def _cells(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    try:
        # A quoted cell may span lines, and the space keeps its words apart.
        rows = list(csv.reader((f"{line} " for line in lines), delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise ModelError("the file of `labels` has a quotation mark that is never closed.") from error
    return [[cell.strip() for cell in row] for row in rows]


def _read_column(rows: Sequence[Sequence[str]], name_column: int, id_column: int | None) -> tuple[str, ...]:
    for row in rows:
        has_name = name_column < len(row)
        has_index = id_column is None or (id_column < len(row) and row[id_column].isdecimal())
        if not (has_name and has_index):
            raise ModelError(f"the file of `labels` has the row {','.join(row)!r}, which lacks an index or a name.")
    if id_column is None or not rows:
        return labels_from([row[name_column] for row in rows])
    return _by_index([(int(row[id_column]), row[name_column]) for row in rows])


def _read_numbered_lines(lines: Sequence[str]) -> tuple[str, ...] | None:
    """Read names that each have an index before or after them, or return None if they do not.

    Up to two lines of title may stand above a list of three or more.
    """
    filled = [line for line in lines if line]
    for pattern in (_INDEX_FIRST, _INDEX_LAST):
        matches = [pattern.fullmatch(line) for line in filled]
        named = [(int(match["index"]), _unquoted(match["name"])) for match in matches if match]
        title_lines = len(filled) - len(named)
        allowed_title_lines = 2 if len(named) >= 3 else 0
        if title_lines > allowed_title_lines or not all(matches[title_lines:]):
            continue
        if named and _are_indices(named):
            return _by_index(named)
    return None


def _are_indices(named: Sequence[tuple[int, str]]) -> bool:
    """Tell whether the numbers are indices. They can be part of the names: "1 star", "2 stars", or "10 dollars"."""
    indices = [index for index, _ in named]
    singular_names = {name.rstrip("s") for _, name in named}
    all_count_one_thing = len(named) > 1 and len(singular_names) == 1
    has_repeated_number = len(set(indices)) < len(indices)
    if all_count_one_thing or has_repeated_number:
        return False
    if min(indices) == 0:
        return True
    has_few_gaps = len(indices) > max(indices) * 2 / 3
    names_mostly_differ = len(singular_names) > len(named) / 2
    return min(indices) == 1 and has_few_gaps and names_mostly_differ


def _unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if re.fullmatch(r'".*"', name) else name


def _by_index(named: Sequence[tuple[int, str]]) -> tuple[str, ...]:
    names = dict(named)
    if len(names) < len(named):
        raise ModelError("the `labels` give one index to two names.")
    if max(names) > _MAX_CLASSES:
        raise ModelError(f"the `labels` name class {max(names)}, and the limit is {_MAX_CLASSES}.")
    return tuple(names.get(index, UNNAMED) for index in range(max(names) + 1))
