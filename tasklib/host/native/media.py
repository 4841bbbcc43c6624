"""Opening a video or a sound with PyAV, which the extra `media` installs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

from tasklib.errors import BackendError, InputError
from tasklib.host import files

_ONLY_THIS_FILE = {"protocol_whitelist": "none"}
"""A playlist could otherwise make FFmpeg open other files and hosts."""
_MISSING_SECONDS = 1
"""By how much a file may end before its stated duration, and still count as whole."""


def pyav() -> Any:
    try:
        return import_module("av")
    except ModuleNotFoundError as error:
        raise BackendError("Reading video and sound needs PyAV. Install it with: pip install av") from error


async def as_file(source: Any) -> tuple[Any, str]:
    """Return an open file or a path, and its name for messages. A URL is downloaded."""
    if isinstance(source, (bytes, bytearray, memoryview)):
        return BytesIO(source), "The given bytes"
    if not isinstance(source, (str, os.PathLike)):
        return files.rewound(source), "The given file"
    if not files.is_url(os.fspath(source)):
        return Path(source), files.describe(source)
    return BytesIO(await files.read_input(source)), files.describe(source)


def decoded(file: Any, name: str, kind: str) -> Iterator[Any]:
    """Yield PyAV's frames of a file's first "video" or "audio" stream. Damage raises `InputError` when it is met."""
    av = pyav()
    with _opened(file, name, kind) as container:
        streams = getattr(container.streams, kind)
        if not streams:
            raise InputError(f"{name} has no {kind} in it.")
        stream, reached, count = streams[0], 0.0, 0
        try:
            for packet in container.demux():
                if packet.pts is not None:
                    reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream is stream:
                    count += packet.size > 0
                    yield from packet.decode()
        except av.FFmpegError as error:
            raise InputError(f"{name} is damaged after {reached:.1f} s. Get the file again.") from error
        stated_end = ((container.start_time or 0) + (container.duration or 0)) / av.time_base
        is_short = (
            count < stream.frames if kind == "video" and stream.frames else reached < stated_end - _MISSING_SECONDS
        )
        if is_short and container.format.name != "mp3":  # An MP3's duration may be only an estimate.
            raise InputError(f"{name} is cut off after {reached:.1f} of {stated_end:.1f} s. Get the file again.")


def duration_of(file: Any, name: str, kind: str) -> float | None:
    """Return the seconds that a file states. An open file is left where it was."""
    if not isinstance(file, Path) and not file.seekable():
        return None
    place = None if isinstance(file, Path) else file.tell()
    with _opened(file, name, kind) as container:
        seconds = container.duration / pyav().time_base if container.duration else None
    if place is not None:
        file.seek(place)
    return seconds


@contextmanager
def _opened(file: Any, name: str, kind: str) -> Iterator[Any]:
    av = pyav()
    try:
        own = file.expanduser().open("rb") if isinstance(file, Path) else None
    except (OSError, ValueError) as error:
        raise InputError(f"Could not read {name}: {getattr(error, 'strerror', error)}. Check the path.") from error
    try:
        try:
            container = av.open(own or file, "r", options=_ONLY_THIS_FILE)
        except (av.FFmpegError, OSError, ValueError) as error:
            raise InputError(f"{name} is not {kind} in a known format, or is damaged.") from error
        with container:
            yield container
    finally:
        if own:
            own.close()
