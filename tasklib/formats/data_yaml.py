"""Reads the class names in a YOLO project's data.yaml. PyYAML has no wheel for Pyodide, so this parses that one key."""

import re
from collections.abc import Sequence
from itertools import takewhile

from tasklib.core.errors import ModelError

_TOKEN = r"""
    "(?P<double>(?:\\.|[^"\\])*)"
    | '(?P<single>(?:''|[^'])*)'
    | \#.*
    | (?P<mark>[\[\]{},]|[-:](?=\s|$))
    | (?P<plain>\S.*?)(?=\s+\#|:\s|:$|$|[%s])
"""
"""A quoted name, a comment, punctuation, or a plain name. The last may also end at the characters put in for %s."""


def class_names(lines: Sequence[str]) -> list[str] | dict[str, str] | None:
    """Return the list or map under `names`, or None if the lines have no such key."""
    value = text_under("names", lines)
    if value is None:
        return None
    is_bracketed = value.lstrip().startswith(("[", "{"))
    # Between brackets a comma ends a name. On a line of its own it is part of the name.
    pattern = re.compile(_TOKEN % (r",\]}" if is_bracketed else r"\n"), re.VERBOSE | re.MULTILINE)

    names: list[str] = []
    marks: list[str] = []
    for token in pattern.finditer(value):
        if token["mark"]:
            marks.append(token["mark"])
        elif token.lastgroup:
            names.append(_text(token))
    if not marks:  # "names:" is only the heading of a plain list.
        return None

    is_closed = not is_bracketed or marks[-1] in "]}"
    if is_closed and ":" in marks:
        if len(names) == 2 * marks.count(":"):
            keys, values = names[::2], names[1::2]
            return dict(zip(keys, values, strict=True))
    elif is_closed:
        item_count = marks.count("-") if "-" in marks else marks.count(",") + 1
        if len(names) <= item_count:
            return names
    raise ModelError("the `names` in the file of `labels` are not a plain YAML list or map. Put each on one line.")


def text_under(key: str, lines: Sequence[str]) -> str | None:
    """Return the text between a top-level key and the next."""
    for number, line in enumerate(lines):
        if re.match(rf"{key}\s*:(\s|$)", line):
            _, _, rest_of_line = line.partition(":")
            return "\n".join([rest_of_line, *takewhile(_continues_value, lines[number + 1 :])])
    return None


def _continues_value(line: str) -> bool:
    return not line or line[0] in " \t-]}#"


def _text(token: re.Match[str]) -> str:
    if token["single"] is not None:
        return " ".join(token["single"].replace("''", "'").split())
    if token["double"] is not None:
        return re.sub(r"\\(x\w{2}|u\w{4}|U\w{8}|.)", _unescaped, token["double"])
    return token["plain"].strip()


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    is_code_point = re.fullmatch("([xu]|U000|U0010)[0-9a-f]{2,5}", code, re.IGNORECASE)
    return chr(int(code[1:], 16)) if is_code_point else code
