"""What `--resume` knows of a table: the run that it comes from, and which of its rows make up which input.

It lies beside the table, and holds hashes but no input's text. Version 1 is a line "tasklib journal 1 RUN", and then a
line of JSON for each batch of rows. That line is written first, so rows that no line accounts for are somebody else's.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tasklib.cli.locks import try_lock

_HEAD = "tasklib journal 1"


class Batch(NamedTuple):
    rows: int
    checksum: int
    finishes: Sequence[str] | None
    """The `keys_of` the input whose last rows these are."""
    has_failed: bool


def checksum(records: bytes) -> int:
    """It outlasts a table's getting more columns."""
    return zlib.crc32(records.replace(b",", b""))


def keys_of(inputs: Sequence[Any], *, are_files: bool) -> list[str]:
    """A file is known both as it was typed and by its full path, so a run may go on from another folder or disk."""
    typed = list(map(str, inputs))
    return [short_digest(typed), short_digest(list(map(os.path.abspath, typed)) if are_files else typed)]


def short_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:20]


class Journal:
    """It is locked while it is open, or else `BlockingIOError` is raised."""

    def __init__(self, table: Path) -> None:
        target = Path(os.path.realpath(table))
        self._path = target.with_name(f".{target.name}.journal")
        self._file = self._path.open("a+b")
        if not try_lock(self._file.fileno()):
            self._file.close()
            raise BlockingIOError(f"Another command is writing {table}. Wait for it, or choose another name.")

    def run(self) -> str | None:
        """Return the digest of the run that it is for, if it is of a known version."""
        self._file.seek(0)
        head, _, run = self._file.readline().decode(errors="replace").rpartition(" ")
        return run.strip() if head == _HEAD else None

    def batches(self) -> Iterator[tuple[Batch, int]]:
        """Yield each whole line after the first, and where it ends."""
        self.run()
        while (line := self._file.readline()).endswith(b"\n"):
            try:
                yield Batch(*json.loads(line)), self._file.tell()
            except (ValueError, TypeError):
                return

    def start(self, run: str) -> None:
        self.cut(0)
        self._append(f"{_HEAD} {run}")

    def add(self, batch: Batch) -> None:
        self._append(json.dumps(batch))

    def cut(self, length: int) -> None:
        self._file.truncate(self._file.seek(length))

    def close(self) -> None:
        is_empty = not self._file.seek(0, os.SEEK_END)
        self._file.close()
        if is_empty:
            self._path.unlink(missing_ok=True)

    def _append(self, line: str) -> None:
        self._file.write(f"{line}\n".encode())
        self._file.flush()
