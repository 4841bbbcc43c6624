"""The cache on CPython: a file for each download, holding one line of JSON and then its bytes."""

import asyncio
import hashlib
import json
import os
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from tasklib.core.writing import whole_file
from tasklib.host.interface import CachedFile, Stored, Usage

_LAYOUT = "v1"
_HEX_DIGIT = "[0-9a-f]"
_DRAFT = re.compile(r"\.?[0-9a-f]{50,64}\.[0-9a-f]{16,32}(\.part)?")
"""The name of an entry while it is written. A process that is killed can leave one behind."""
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)
"""What reading an absent or damaged entry can raise."""
_TOOL_MARKS = (
    "npm/*@[0-9]*/package.json",
    "npm/@*/*@[0-9]*/package.json",
    "wheels/*==*/*.whl",
    f"compiled/*/{_HEX_DIGIT * 16}/*",
    "playground/hashes.json",
)
"""A file by which to know each kind of folder that tasklib keeps under `tools`."""


def root() -> Path:
    return Path(os.environ.get("TASKLIB_CACHE") or user_cache_path("tasklib", appauthor=False))


def tools() -> Path:
    """Return the folder for packages that came through npm and pip. Anything in it can be fetched again."""
    return root() / "tools"


def outputs_record() -> Path:
    """Return the file in which the command line notes what it has written."""
    return root() / "tasklib-outputs-v1"


async def read(key: str) -> Stored | None:
    return await asyncio.to_thread(_read, key)


async def write(key: str, entry: Stored) -> None:
    await asyncio.to_thread(_write, key, entry)


def _read(key: str) -> Stored | None:
    with suppress(*_UNREADABLE):
        with _path(key).open("rb") as file:
            head = json.loads(file.readline())
            data = file.read()
        if hashlib.sha256(data).hexdigest() == head["sha256"]:
            with suppress(OSError):  # The cache may be read-only.
                os.utime(_path(key))  # An entry's date is that of its last use.
            return Stored(head["url"], data, "".join(dict(head["validators"]).values()))
    return None


def _write(key: str, entry: Stored) -> None:
    data = bytes(entry.data)
    head = {"url": entry.url, "sha256": hashlib.sha256(data).hexdigest(), "validators": {"version": entry.validator}}
    with suppress(OSError):
        _path(key).parent.mkdir(parents=True, exist_ok=True)
        with whole_file(_path(key)) as file:
            file.writelines([json.dumps(head).encode(), b"\n", data])


async def has(keys: Collection[str]) -> bool:
    return set(keys) <= {it.key for _, it in _entries()}


async def usage() -> list[Usage]:
    return [it for _, it in _entries()]


async def evict(keys: Collection[str]) -> None:
    """An entry is read whole, so removing one does no harm to another process that has it loaded."""
    for key in keys:
        with suppress(OSError):
            _path(key).unlink()


async def files() -> list[CachedFile]:
    """List the cached files by URL, leaving out the entries that only record an absence."""
    return sorted((CachedFile(url, it.size) for url, it in _entries() if it.size), key=lambda file: file.url)


async def clear(url: str | None) -> None:
    """Remove one file, or all.

    TASKLIB_CACHE may name a folder that holds other things too, so only what is recognisably ours is removed.
    """
    paths = [_path(it.key) for its_url, it in _entries() if url in (None, its_url)]
    if url is None:
        paths += [path for path in (root() / _LAYOUT).glob("*") if _DRAFT.fullmatch(path.name)]
        paths.append(outputs_record())
        for folder in {mark.parent for pattern in _TOOL_MARKS for mark in tools().glob(pattern)}:
            shutil.rmtree(folder, ignore_errors=True)
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _entries() -> list[tuple[str, Usage]]:
    """Return each entry's URL and usage. A file whose name is not that of its URL or its hash is someone else's."""
    entries = []
    for path in (root() / _LAYOUT).glob(_HEX_DIGIT * 64):
        with suppress(*_UNREADABLE), path.open("rb") as file:
            line, status = file.readline(), path.stat()
            head = json.loads(line)
            [key] = [key for key in (head["url"], head["sha256"]) if _path(key) == path]
            entries.append((head["url"], Usage(key, status.st_size - len(line), status.st_mtime)))
    return entries


def _path(key: str) -> Path:
    return root() / _LAYOUT / hashlib.sha256(key.encode(errors="replace")).hexdigest()
