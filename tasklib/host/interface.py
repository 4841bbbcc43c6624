"""The contract that `browser` and `native` both keep."""

import hashlib
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

from tasklib.core.content import Content, chunks
from tasklib.core.errors import DownloadError
from tasklib.core.geometry import Moment, Picture
from tasklib.core.tensors import Array

AnyContent = TypeVar("AnyContent", bound=Content)

ABSENT = (401, 403, 404)
"""The statuses with which hosts answer for a file that they lack."""
SOUND_FORMS = "Pass a path, a URL, bytes, or samples with their rate."


@dataclass(frozen=True)
class Progress:
    """How far the download of one file has come, in bytes. Other long work counts in what `file` names."""

    file: str
    loaded: int
    total: int | None
    """None while the server has not said."""


OnProgress = Callable[[Progress], object]


@dataclass(frozen=True)
class Download:
    data: Content
    store: Callable[[], Awaitable[None]]
    """Puts it in the cache, unless it came from there or is a web page."""
    replaces_copy: bool = False
    """Whether the cache holds other content for its URL."""


@dataclass(frozen=True)
class Fetch:
    """How to get a file."""

    on_progress: OnProgress | None = None
    timeout: float = 30
    """For how many seconds the server may send nothing."""
    sha256: str | None = None
    cached: bool = True
    optional: bool = False
    """Whether the file may well be absent. Its absence is then remembered, so that a folder looks the same offline."""
    pending: list[Download] | None = None
    """Downloads to cache once they have parsed. With None, they are cached at once."""

    def report(self, file: str, loaded: int, total: int | None) -> None:
        if self.on_progress:
            self.on_progress(Progress(file, loaded, total))


@dataclass(frozen=True)
class CachedFile:
    url: str
    size: int
    """In bytes."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    """Keyed in lower case."""
    body: bytes


class Shot(NamedTuple):
    picture: Any
    moment: Moment


class Sound(NamedTuple):
    chunks: AsyncGenerator[Array, None]
    """Of mono float32 samples."""
    rate: int
    seconds: float | None
    """What its file states, if anything. A microphone's is infinite."""


class Host(Protocol):
    def locate(self, reference: str) -> str:
        """Say which URL or path a reference without a scheme stands for."""

    async def download(self, url: str, fetch: Fetch) -> Download:
        """Get a whole file, from the cache if that is still right, or raise `DownloadError`."""

    async def list_cache(self) -> list[CachedFile]: ...

    async def clear_cache(self, url: str | None) -> None:
        """Remove one file, or all."""

    async def trim_cache(self, limit: int, in_use: Collection[str], released: Collection[str]) -> None:
        """Remove the least recently used files until the rest take `limit` bytes, or are all in use.

        Files are named by their hash if that is known, and else by their URL. `released` are those of closed models.
        """

    async def request(self, url: str, body: bytes | None, headers: Mapping[str, str], timeout: float) -> Response:
        """GET, or POST a body. No answer in time is a `DownloadError`, and so is a 429 that waiting does not cure."""

    async def let_events_in(self) -> None:
        """Return once the host has handled the events that are waiting."""

    async def frames(self, source: object, *, copies: bool) -> AsyncGenerator[Shot, None] | None:
        """The frames of one of the host's own videos or cameras, or None for anything else.

        With `copies`, each picture stays as it is until the next is asked for.
        """

    async def open_picture(self, source: object) -> Picture:
        """Open a file's bytes, uint8 RGB(A) pixels or one of the host's own objects, or raise `InputError`."""

    async def open_sound(self, source: object, rate: int, longest: float) -> Sound:
        """Open a file or one of the host's own objects, at `rate` if that is no trouble, or raise `InputError`.

        One of more than `longest` seconds may come without its samples.
        """

    async def draw(
        self, pixels: Array, result: Mapping[str, Any], shapes: Sequence[Mapping[str, str]], options: Mapping[str, Any]
    ) -> Array:
        """Paint the shapes of a result, which is in JavaScript's spelling, over pixels, and return RGBA."""

    def jpeg(self, pixels: Array) -> bytes:
        """Encode RGB pixels."""


def verify(name: str, data: AnyContent, sha256: str | None) -> AnyContent:
    if not sha256:
        return data
    digest = hashlib.sha256()
    for chunk in chunks(data):
        digest.update(chunk)
    if digest.hexdigest() != sha256:
        raise DownloadError(f"{name} ({len(data)} bytes) does not have the sha256 {sha256}. It was changed or damaged.")
    return data
