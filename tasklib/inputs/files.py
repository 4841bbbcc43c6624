"""Reading the file of a picture, a video or a sound. It is never cached, and its absence is the input's fault."""

import os
from io import TextIOBase
from pathlib import Path
from typing import Any

from tasklib.core.content import Content, named
from tasklib.core.errors import DownloadError, InputError
from tasklib.core.locations import Reference, describe, is_url
from tasklib.core.settings import Settings
from tasklib.downloads.load import USUAL_TIMEOUT, Load, locate


async def read_input(source: Reference, timeout: float = USUAL_TIMEOUT) -> Content:
    try:
        return await Load(Settings(), {"timeout": timeout}, cached=False).read(source)
    except DownloadError as error:
        raise InputError(str(error)) from error


async def as_media(source: object) -> object:
    """Download a URL, and leave a path unread, since a recording may be long. Anything unknown stays as it is."""
    if isinstance(source, (str, os.PathLike)):
        location = locate(source)
        return named(bytes(await read_input(location)), describe(location)) if is_url(location) else Path(location)
    if isinstance(source, (bytearray, memoryview)):
        return bytes(source)
    return rewound(source) if is_open_file(source) else source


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
