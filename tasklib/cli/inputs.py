"""From the words of a command line, and standard input, to the arguments of each call of `predict`."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tasklib.cli.file_kinds import SUFFIXES
from tasklib.cli.terminal import remark
from tasklib.core.errors import InputError, listed
from tasklib.core.locations import is_url
from tasklib.formats.text_files import lines_of
from tasklib.tasks.pipeline import InputKind

STANDARD_INPUT = "-"
_MOST_NAMED = 20


def least_words(inputs: Mapping[str, InputKind]) -> int:
    """How many words a task needs. Its last input may come from standard input, if it is a text."""
    *_, last = inputs.values()
    return len(inputs) - 1 if last == "text" else len(inputs)


def calls(inputs: Mapping[str, InputKind], words: Sequence[str]) -> list[tuple[Any, ...]]:
    """The first words serve every call, as a question does. Each of the rest makes one call or more."""
    *leading, last = inputs.values()
    shared, rest = words[: len(leading)], words[len(leading) :]
    varying: list[str | Path] = []
    for word in rest or [STANDARD_INPUT]:
        if last != "text":
            varying += _files(word, last)
        elif word != STANDARD_INPUT:
            varying.append(word)
        elif leading:  # It is one whole passage.
            varying.append(_piped())
        else:
            varying += _lines(_piped())
    return [(*shared, item) for item in varying]


def _files(word: str, kind: InputKind) -> Sequence[str | Path]:
    """The pictures or sounds in a folder come as paths, and any other as the word that named it."""
    if is_url(word) or not Path(word).is_dir():
        return [word]
    paths = sorted(path for path in Path(word).iterdir() if not path.name.startswith("."))
    found = [path for path in paths if path.suffix.lower() in SUFFIXES[kind] and not path.is_dir()]
    if not found:
        raise InputError(f"The folder {word} holds no {kind}s.")
    if others := [path.name + "/" * path.is_dir() for path in sorted(set(paths).difference(found))]:
        more = [f"{len(others) - _MOST_NAMED} more"] if len(others) > _MOST_NAMED else []
        remark(f"Left out of {word}, as no {kind}s: {listed([*others[:_MOST_NAMED], *more])}.")
    return found


def _piped() -> str:
    if sys.stdin.isatty():
        print("Type the text, and end it with Ctrl-D.", file=sys.stderr)
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("Standard input is not UTF-8 text. Save it as UTF-8.") from error


def _lines(text: str) -> list[str]:
    return lines_of(text.rstrip()) if text.strip() else []
