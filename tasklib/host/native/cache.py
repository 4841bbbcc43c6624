"""The cache on CPython: a file for each download, holding one line of JSON and then its bytes."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from tasklib.core.writing import whole_file
from tasklib.host.interface import CachedFile

_LAYOUT = "v1"
_HEX_DIGIT = "[0-9a-f]"
_DRAFT = re.compile(r"\.?[0-9a-f]{50,64}\.[0-9a-f]{16,32}(\.part)?")
"""The name of an entry while it is written. A process that is killed can leave one behind."""
_UNREADABLE = (OSError, ValueError, LookupError, TypeError)
"""What reading an absent or damaged entry can raise."""
_TOOL_MARKS = (
    "npm/*@[0-9]*/package.json",
    "npm/@*/*@[0-9]*/package.json",
    "wheels/*==*/*.whl",
    f"compiled/*/{_HEX_DIGIT * 16}/*",
    "playground/hashes.json",
)
"""A file by which to know each kind of folder that tasklib keeps under `tools`."""


@dataclass(frozen=True)
class Stored:
    """One entry of the cache."""

    url: str
    data: bytes
    """Empty where the server said that there is no such file, so that a folder looks the same offline."""
    validators: dict[str, str]
    """Its ETag under If-None-Match, or else its date under If-Modified-Since."""


def root() -> Path:
    return Path(os.environ.get("TASKLIB_CACHE") or user_cache_path("tasklib", appauthor=False))


def tools() -> Path:
    """Return the folder for packages that came through npm and pip. Anything in it can be fetched again."""
    return root() / "tools"


def outputs_record() -> Path:
    """Return the file in which the command line notes what it has written."""
    return root() / "tasklib-outputs-v1"


def get(key: str) -> Stored | None:
    """Read an entry, or return None if it is absent or damaged. The key is a file's hash if known, or its URL."""
    with suppress(*_UNREADABLE):
        with _path(key).open("rb") as file:
            head = json.loads(file.readline())
            data = file.read()
        if hashlib.sha256(data).hexdigest() == head["sha256"]:
            with suppress(OSError):  # The cache may be read-only.
                os.utime(_path(key))  # An entry's date is that of its last use.
            return Stored(head["url"], data, dict(head["validators"]))
    return None


def put(key: str, stored: Stored) -> None:
    """Write an entry whole or not at all. A failure is ignored, since it only costs another download."""
    data = stored.data
    head = {"url": stored.url, "sha256": hashlib.sha256(data).hexdigest(), "validators": stored.validators}
    with suppress(OSError):
        _path(key).parent.mkdir(parents=True, exist_ok=True)
        with whole_file(_path(key)) as file:
            file.writelines([json.dumps(head).encode(), b"\n", data])


async def list_cache() -> list[CachedFile]:
    """List the cached files by URL, leaving out the entries that only record an absence."""
    return sorted((entry for entry in _entries().values() if entry.size), key=lambda entry: entry.url)


async def clear_cache(url: str | None) -> None:
    """Remove one file, or all.

    TASKLIB_CACHE may name a folder that holds other things too, so only what is recognisably ours is removed.
    """
    files = [path for path, entry in _entries().items() if url in (None, entry.url)]
    if url is None:
        files += [path for path in (root() / _LAYOUT).glob("*") if _DRAFT.fullmatch(path.name)]
        files.append(outputs_record())
        for folder in {mark.parent for pattern in _TOOL_MARKS for mark in tools().glob(pattern)}:
            shutil.rmtree(folder, ignore_errors=True)
    for path in files:
        with suppress(OSError):
            path.unlink()


async def trim_cache(limit: int, in_use: Collection[str], released: Collection[str]) -> None:
    """An entry is read whole, so removing one does no harm to another process that has it loaded."""
    entries, spared = _entries(), set(map(_path, in_use))
    excess = sum(entry.size for entry in entries.values()) - limit
    for path in sorted(entries.keys() - spared, key=_last_use):
        if excess > 0 and entries[path].size:
            with suppress(OSError):
                path.unlink(missing_ok=True)
                excess -= entries[path].size


def _last_use(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0


def _entries() -> dict[Path, CachedFile]:
    entries = {}
    for path in (root() / _LAYOUT).glob(_HEX_DIGIT * 64):
        with suppress(*_UNREADABLE), path.open("rb") as file:
            line = file.readline()
            head = json.loads(line)
            if head["sha256"]:  # Someone else's JSON may have a `url` too.
                entries[path] = CachedFile(head["url"], path.stat().st_size - len(line))
    return entries


def _path(key: str) -> Path:
    return root() / _LAYOUT / hashlib.sha256(key.encode(errors="replace")).hexdigest()
