"""The files that `tasklib run` writes. None takes the place of an input, or unasked of anybody's work."""

import argparse
import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from tasklib.core.writing import is_stream, whole_file
from tasklib.host.native.cache import outputs_record
from tasklib.loading.sources import SUFFIXES

_FILE_OPTIONS = ("model", "labels", "vocab", "background")
_MODEL_SUFFIXES = (*SUFFIXES, ".txt", ".yaml", ".bin", ".data", ".onnx_data", ".task")
"""The files of a model's folder that may be read."""


class Outputs:
    """It knows its own earlier outputs by their hashes, so one that somebody has edited is no longer its own."""

    def __init__(self, arguments: argparse.Namespace, inputs: Sequence[object]) -> None:
        self._arguments = arguments
        self._inputs = {_identity(file) for file in (*inputs, *files_of_options(arguments))}
        with suppress(OSError, ValueError, AttributeError):  # Standard input may be closed, or no file.
            self._inputs.add(_identity(sys.stdin.fileno()))
        self._claimed: set[str] = set()

    def claim_each(self, flag: str, suffixes: Sequence[str | None]) -> list[Path | None]:
        """Return a file for each input, or None for each if the flag is not given.

        Several are numbered, and get their `suffixes` where those are given.
        """
        path: Path | None = getattr(self._arguments, flag)
        if path is None or is_stream(path):
            return [path] * len(suffixes)
        if len(suffixes) == 1:
            return [self.claim(flag, path)]
        self._check(flag, path)  # In `--srt *.wav`, the first recording has taken the place of the name.
        names = [f"{path.stem}-{number}{suffix or path.suffix}" for number, suffix in enumerate(suffixes, 1)]
        return [self.claim(flag, path.parent / name) for name in names]

    def claim(self, flag: str, path: Path) -> Path:
        """End the command with a usage error unless the file may be written."""
        if not is_stream(path):
            self._check(flag, path)
            if os.path.realpath(path) in self._claimed:
                self._arguments.usage_error(f"--{flag} names {path}, as another output does")
            self._claimed.add(os.path.realpath(path))
        return path

    def _check(self, flag: str, path: Path) -> None:
        refuse = self._arguments.usage_error
        if not path.parent.is_dir() or path.is_dir():
            refuse(f"--{flag} takes the name of a file, in a folder that exists")
        if _identity(path) in self._inputs:
            refuse(f"--{flag} would overwrite the input {path}. Choose another name or folder")
        is_allowed = self._arguments.force or (flag == "csv" and self._arguments.resume)
        if path.exists() and path.stat().st_size and not is_allowed and file_digest(path) not in self._own:
            state, flags = ("unfinished or ", "--resume or --force") if flag == "csv" else ("", "--force")
            refuse(
                f"--{flag} would overwrite {path}, which is {state}not as tasklib wrote it. "
                f"Choose another name, or {flags}"
            )

    @cached_property
    def _own(self) -> set[str]:
        try:
            return set(outputs_record().read_text(errors="replace").split())
        except OSError:
            return set()


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that has been claimed."""
    sys.stdout.flush()  # It may be the same pipe.
    with whole_file(path) as file:
        yield file
        if not is_stream(path):  # Before it takes its place, so that no kill leaves it there unknown.
            file.flush()
            remember(Path(file.name))


def write(path: Path, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)


def remember(path: Path) -> None:
    """Note a file's content as tasklib's own."""
    with suppress(OSError):  # The cache may be read-only.
        outputs_record().parent.mkdir(parents=True, exist_ok=True)
        with outputs_record().open("a") as record:
            record.write(f"{file_digest(path)}\n")


def files_of_options(arguments: argparse.Namespace) -> Iterator[str | Path]:
    for name in _FILE_OPTIONS:
        if isinstance(value := getattr(arguments, name), str):
            yield value
            if os.path.isdir(value):  # noqa: PTH112 (Path raises for a long text)
                yield from (path for path in Path(value).rglob("*") if path.suffix in _MODEL_SUFFIXES)


def _identity(file: object) -> object:
    """The same for every link to a file, and every spelling of its path."""
    try:
        status = os.fstat(file) if isinstance(file, int) else Path(str(file)).expanduser().stat()
    except (OSError, ValueError, RuntimeError):
        return os.path.realpath(str(file).replace("\0", ""))
    return status.st_dev, status.st_ino


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
