"""Reading a file by its URL or path, alike on both hosts."""

import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from tasklib.errors import DownloadError, ModelError
from tasklib.host import host
from tasklib.host.interface import OnProgress

Reference = str | os.PathLike[str]


def is_url(location: str) -> bool:
    return re.match(r"(https?://|blob:|data:)", location, re.IGNORECASE) is not None


def locate(reference: Reference) -> str:
    """The URL or path that a caller means."""
    if isinstance(reference, str):
        return reference if is_url(reference) else host.locate(reference)
    return os.fspath(reference)


def file_name(location: str) -> str:
    """The last part of a location: short, and free of any token in its query."""
    if location.startswith("data:"):
        return "the data URL"
    name = PurePosixPath(unquote(urlsplit(location).path)).name if is_url(location) else Path(location).name
    return name or location


def describe(source: Reference | bytes) -> str:
    """What a message calls a file."""
    return "the given bytes" if isinstance(source, bytes) else file_name(locate(source))


def beside(location: str, name: str) -> str:
    """A file that another names. A query carries over, as hosts that sign or route by it need."""
    if name.startswith(("/", "\\")) or ":" in name or ".." in re.split(r"[/\\]", name):
        raise ModelError(f"it names {name}, which is outside its folder. Keep a model's files together.")
    if not is_url(location):
        return str(Path(location).parent / name)
    parts = urlsplit(location)
    return parts._replace(path=f"{parts.path.rpartition('/')[0]}/{name}", fragment="").geturl()


async def read(reference: Reference, on_progress: OnProgress | None = None) -> bytes:
    location = locate(reference)
    return await host.download(location, on_progress) if is_url(location) else _read_path(location)


def _read_path(path: str) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise DownloadError(f"Could not read {path}: {reason}. Check the path.") from error
