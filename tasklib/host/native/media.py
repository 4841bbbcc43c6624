"""Opening a video or a sound with PyAV, which the extra `media` installs."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from tasklib.core.errors import BackendError, InputError
from tasklib.host.native.truncation import lacks_bytes

_ONLY_THIS_FILE = {"protocol_whitelist": "none"}
"""A playlist could otherwise make FFmpeg open other files and hosts."""
_MOST_UNDECODABLE = 2 / 3
"""FFmpeg skips a packet that it cannot decode, and fails if they are more than this share."""
_JUMP_SECONDS = 10
"""In a format whose clock may jump, FFmpeg takes a longer step for such a jump, and not for a gap."""


class Decoded(NamedTuple):
    frame: Any
    """PyAV's."""
    time: float | None
    """When a player presents it, in seconds from the file's start."""
    stream: Any


def pyav() -> Any:
    try:
        return import_module("av")
    except ModuleNotFoundError as error:
        raise BackendError("Reading video and sound needs PyAV. Install it with: pip install av") from error


def as_file(source: Any) -> tuple[Any, str]:
    """Return an open file or a path, and its name for messages."""
    if isinstance(source, bytes):
        return BytesIO(source), getattr(source, "name", "The given bytes")
    return source, source.name if isinstance(source, Path) else "The given file"


def decoded(source: Any, name: str, kind: str) -> Iterator[Decoded]:
    """Yield the frames of a file's default "video" or "audio" track. Damage raises `InputError` when it is met."""
    av = pyav()
    with opened_file(source, name) as file, _container(file, name, kind) as container:
        stream = container.streams.best(kind)
        if stream is None:
            raise InputError(f"{name} has no {kind} in it.")
        clock, packets, failures = _Clock(container), 0, 0
        try:
            for packet in container.demux(stream):
                packets += packet.size > 0
                try:
                    frames = packet.decode()
                except av.FFmpegError:  # Such as the tag between two MP3s that were joined.
                    failures += 1
                    continue
                for frame in frames:
                    yield Decoded(frame, clock.time_of(frame), stream)
        except av.FFmpegError as error:
            raise InputError(f"{name} is damaged after {clock.reached:.1f} s. Get the file again.") from error
        if failures > _MOST_UNDECODABLE * packets:
            raise InputError(f"{name} is damaged, or its {kind} is of a kind that FFmpeg cannot decode.")
        stated = (container.duration or 0) / av.time_base
        is_short_flac = container.format.name == "flac" and failures and clock.reached < stated - 1
        if is_short_flac or (file.seekable() and lacks_bytes(file, container.format.name)):
            raise InputError(f"{name} is cut off after {clock.reached:.1f} s. Get the file again.")


class _Clock:
    def __init__(self, container: Any) -> None:
        av = pyav()
        self.reached = 0.0
        self._start: float = (container.start_time or 0) / av.time_base
        self._may_jump = container.format.flags & av.format.Flags.ts_discont.value

    def time_of(self, frame: Any) -> float | None:
        if frame.time is None:
            return None
        time: float = frame.time - self._start
        if self._may_jump and not -0.1 < time - self.reached < _JUMP_SECONDS:  # Two recordings were joined.
            self._start, time = frame.time - self.reached, self.reached
        self.reached = time + float((frame.duration or 0) * frame.time_base)
        return time


def duration_of(source: Any, name: str, trusted: float = math.inf) -> float | None:
    """Return the seconds that a file states. That may be an estimate, so beyond `trusted` its audio is measured.

    An open file is left where it was.
    """
    if source.is_fifo() if isinstance(source, Path) else not source.seekable():
        return None
    av = pyav()
    with opened_file(source, name) as file:
        place, seconds = file.tell(), 0.0
        with suppress(InputError, av.FFmpegError), _container(file, name, "media") as container:  # Decoding says why.
            seconds = (container.duration or 0) / av.time_base
            if seconds > trusted and (stream := container.streams.best("audio")):
                seconds = float(sum(packet.duration or 0 for packet in container.demux(stream)) * stream.time_base)
        file.seek(place)
    return seconds or None


def opened_file(source: Any, name: str) -> AbstractContextManager[Any]:
    """Open a path. A caller's own file stays open afterwards."""
    try:
        return source.expanduser().open("rb") if isinstance(source, Path) else nullcontext(source)
    except (OSError, ValueError) as error:
        raise InputError(f"Could not read {name}: {getattr(error, 'strerror', error)}. Check the path.") from error


@contextmanager
def opened_container(source: Any, name: str, kind: str) -> Iterator[Any]:
    with opened_file(source, name) as file, _container(file, name, kind) as container:
        yield container


def _container(file: Any, name: str, kind: str) -> Any:
    av = pyav()
    try:
        return av.open(file, "r", options=_ONLY_THIS_FILE, metadata_errors="ignore")
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InputError(f"{name} is not {kind} in a known format, or is damaged.") from error
