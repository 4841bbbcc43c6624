"""Reading a file by its URL or path, alike on both hosts."""

import os
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from io import TextIOBase
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from tasklib.core.content import Content
from tasklib.core.errors import DownloadError, InputError, ModelError
from tasklib.core.web_pages import is_web_page
from tasklib.downloads import claims
from tasklib.downloads.pins import with_pin
from tasklib.host import IN_BROWSER, host
from tasklib.host.interface import ABSENT, Download, Fetch, verify

Reference = str | os.PathLike[str]


class NamedBytes(bytes):
    """A file's content with its name, for messages."""

    name: str


@dataclass(frozen=True)
class _Snapshot:
    """The files of one load, kept so that a worker that has died can load the very same model again."""

    files: dict[str, Content]
    is_replay: bool
    """Whether reads are answered from `files`, and not added to it."""


_snapshot: ContextVar[_Snapshot | None] = ContextVar("snapshot", default=None)


@contextmanager
def snapshot(earlier: dict[str, Content] | None) -> Iterator[dict[str, Content]]:
    """Collect by URL the files that the block reads. Given an `earlier` collection, let it read those and no others."""
    current = _Snapshot(earlier or {}, is_replay=earlier is not None)
    token = _snapshot.set(current)
    try:
        yield current.files
    finally:
        _snapshot.reset(token)


def is_url(location: str) -> bool:
    return re.match(r"(https?://|blob:|data:)", location, re.IGNORECASE) is not None


def is_folder(location: str) -> bool:
    """Whether it is a folder on disk, or a URL that ends in a slash before any query."""
    if is_url(location):
        return location.partition("?")[0].endswith("/")
    return Path(location).expanduser().is_dir()


def locate(reference: Reference) -> str:
    """Return the URL or path that a caller means. In a browser, a relative name may be one beside the page."""
    if isinstance(reference, str):
        return reference if is_url(reference) else host.locate(reference)
    return os.fspath(reference)


def file_name(location: str) -> str:
    """Return the last part of a location, which is short and free of any token in its query."""
    if location.startswith("data:"):
        return "the data URL"
    name = PurePosixPath(unquote(urlsplit(location).path)).name if is_url(location) else Path(location).name
    return name or location


def describe(source: Reference | Content) -> str:
    """Return the name by which a message calls a file."""
    if isinstance(source, str) and source.startswith("hf:"):
        return source
    if isinstance(source, Content):
        return getattr(source, "name", None) or "the given bytes"
    return file_name(locate(source))


def beside(location: str, name: str) -> str:
    """Locate a file that the one at `location` names, or raise `ModelError` if the name leads out of its folder.

    A query carries over, because some hosts sign or route by it.
    """
    plain = unquote(name)
    if plain.startswith(("/", "\\")) or ":" in plain or ".." in re.split(r"[/\\]", plain):
        raise ModelError(f"it names {name}, which is outside its folder. Keep a model's files together.")
    if not is_url(location):
        return str(Path(location).parent / name)
    parts = urlsplit(location)
    folder, _, _ = parts.path.rpartition("/")
    return parts._replace(path=f"{folder}/{name}", fragment="").geturl()


def within(folder: str, name: str) -> str:
    """Locate a file in a folder, by the rules of `beside`."""
    if is_url(folder):
        path, question_mark, query = folder.partition("?")
        neighbour = f"{path.rstrip('/')}/any{question_mark}{query}"
    else:
        neighbour = f"{folder.rstrip('/')}/any"
    return beside(neighbour, name)


async def read(source: Reference | bytes, fetch: Fetch | None = None) -> bytes:
    """Read a URL or a path, or pass bytes through. A failure or a wrong hash raises `DownloadError`."""
    return bytes(await read_lazily(source, fetch or Fetch()))


async def read_input(source: Reference) -> bytes:
    """Read a picture, a video or a sound. It is never cached, and its absence is the input's fault."""
    try:
        return await read(source, Fetch(cached=False))
    except DownloadError as error:
        raise InputError(str(error)) from error


def rewound(file: Any) -> Any:
    """Return an open file at its start. One that has just been written, or read, is at its end."""
    if isinstance(file, TextIOBase):
        raise InputError('The file is open as text. Open it with "rb".')
    try:
        if file.seekable():
            file.seek(0)
    except ValueError as error:
        raise InputError("The file is closed.") from error
    return file


def is_open_file(source: object) -> bool:
    return hasattr(source, "read") and hasattr(source, "seekable")


async def read_lazily(source: Reference | Content, fetch: Fetch) -> Content:
    """Do as `read` does, but leave the file outside Python's memory if the host has it there."""
    if isinstance(source, Content):
        return verify(describe(source), source, fetch.sha256)
    location = locate(source)
    fetch = with_pin(location, fetch)
    if not is_url(location):
        return verify(location, _read_path(location), fetch.sha256)
    current = _snapshot.get()
    if current is None:
        return await _download(location, fetch)
    if not current.is_replay:
        current.files[location] = await _download(location, fetch)
    if location not in current.files:
        raise DownloadError(f"{location} was not there when the model was first loaded.", status=404)
    return current.files[location]


async def _download(location: str, fetch: Fetch) -> Content:
    claims.add(fetch.sha256 or location)
    download = await host.download(location, fetch)
    if fetch.optional and download.replaces_copy and is_web_page(download.data):
        raise DownloadError(
            f"{location} is now a web page, such as a sign-in form, and no longer the file that is in the cache. "
            "Sign in, or if the file is gone for good, clear the cache."
        )
    await _cache_or_postpone(download, fetch)
    return download.data


async def _cache_or_postpone(download: Download, fetch: Fetch) -> None:
    if fetch.pending is None:
        await download.store()
    else:
        fetch.pending.append(download)


def _read_path(location: str) -> bytes:
    if IN_BROWSER and location.startswith("file:"):
        raise DownloadError(f"A page may not read {location}. Serve the folder over HTTP, or pass a File.")
    try:
        return Path(location).expanduser().read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        status = 404 if isinstance(error, (FileNotFoundError, NotADirectoryError, IsADirectoryError)) else None
        raise DownloadError(f"Could not read {location}: {reason}. Check the path.", status=status) from error


async def read_if_there(location: str, fetch: Fetch) -> Content | None:
    """Read a file lazily, or return None if it is absent. The host of a single-page app says so by sending its page."""
    try:
        data = await read_lazily(location, replace(fetch, optional=True))
    except DownloadError as error:
        if error.status in ABSENT:
            return None
        raise
    return None if is_web_page(data) else data


@asynccontextmanager
async def cached_on_success(fetch: Fetch) -> AsyncIterator[Fetch]:
    """Cache what the block reads only if the block succeeds.

    A file that would replace a cached copy also waits for the block around this one, since a file can parse and
    still be of no use. A new file does not wait, so that a forgotten option costs no second download.
    """
    downloads: list[Download] = []
    yield replace(fetch, pending=downloads)
    for download in downloads:
        if download.replaces_copy:
            await _cache_or_postpone(download, fetch)
        else:
            await download.store()
