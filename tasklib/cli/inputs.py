"""From the words of a command line, and standard input, to the arguments of each call of `predict`."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from tasklib.errors import InputError
from tasklib.formats.text_files import lines_of
from tasklib.host.files import file_name, is_url
from tasklib.tasks.pipeline import InputKind

STANDARD_INPUT = "-"
VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".3gp")
_SOUND_SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".aac", ".aiff", ".wma", *VIDEO_SUFFIXES)


def is_video(word: object) -> bool:
    return file_name(str(word)).lower().endswith(VIDEO_SUFFIXES)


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
    pictures = [suffix for suffix, name in Image.registered_extensions().items() if name in Image.OPEN]
    suffixes = pictures if kind == "picture" else _SOUND_SUFFIXES
    found = [path for path in Path(word).iterdir() if path.suffix.lower() in suffixes and not path.name.startswith(".")]
    if not found:
        raise InputError(f"The folder {word} holds no {kind}s.")
    return sorted(found)


def _piped() -> str:
    if sys.stdin.isatty():
        print("Type the text, and end it with Ctrl-D.", file=sys.stderr)
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("Standard input is not UTF-8 text. Save it as UTF-8.") from error


def _lines(text: str) -> list[str]:
    return lines_of(text.rstrip()) if text.strip() else []
