"""The contract that `browser` and `native` both keep."""

import hashlib
from collections.abc import AsyncGenerator, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

from tasklib.core.content import Content, chunks
from tasklib.core.errors import DownloadError
from tasklib.core.geometry import Moment, Picture
from tasklib.core.tensors import Array

AnyContent = TypeVar("AnyContent", bound=Content)

NO_ANSWER = 0
"""The status when no whole answer came, or none that a page may read."""
NOT_MODIFIED = 304
SOUND_FORMS = "Pass a path, a URL, bytes, or samples with their rate."


@dataclass(frozen=True)
class Progress:
    """How far the download of one file has come, in bytes. Other long work counts in what `file` names."""

    file: str
    loaded: int
    total: int | None
    """None while the server has not said."""


OnProgress = Callable[[Progress], object]
OnBytes = Callable[[int, int | None], object]
"""It is told how many bytes have come, and of how many."""
Feed = Callable[[bytes], bool]
"""It takes a file's next chunk, and returns whether it wants no more."""


@dataclass(frozen=True)
class Request:
    url: str
    timeout: float
    """For how many seconds the server may send nothing."""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """They may hold credentials, so they follow no redirect to another origin."""
    sha256: str | None = None
    validator: str = ""
    """That of a cached copy. If the file still has it, the answer is `NOT_MODIFIED`."""
    optional: bool = False
    """Whether the file may well be absent. A browser then finds out if it was an answer that it could not read."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    """Keyed in lower case."""
    body: Content = b""
    validator: str = ""
    """A text that changes whenever the file does, if the headers offer one."""


class Stored(NamedTuple):
    """An entry of the cache. Its key is its file's hash if that is known beforehand, and else its URL."""

    url: str
    data: Content
    """Empty where the server has no such file, so that a folder looks the same offline."""
    validator: str


class Usage(NamedTuple):
    """What it takes to choose which entries of the cache to remove."""

    key: str
    size: int
    last_use: float
    starts_python: bool = False


@dataclass(frozen=True)
class CachedFile:
    url: str
    size: int
    """In bytes."""


class Shot(NamedTuple):
    picture: Any
    moment: Moment


class Sound(NamedTuple):
    chunks: AsyncGenerator[Array, None]
    """Of mono float32 samples."""
    rate: int
    seconds: float | None
    """What its file states, if anything. A microphone's is infinite."""


class Network(Protocol):
    def locate(self, reference: str) -> str:
        """Say which URL or path a reference without a scheme stands for."""

    def resolve(self, url: str) -> tuple[str, str | None]:
        """Say where a file really is, since a vendored folder may have a copy, and its hash if that folder knows it."""

    def as_folder(self, files: object) -> str | None:
        """Return the address of a folder that holds a browser's list of `File`s, or None for anything else."""

    async def fetch(self, request: Request, on_bytes: OnBytes, feed: Feed | None = None) -> Response:
        """Ask for a file once. Any status is an answer. No answer, or a wrong hash, raises `DownloadError`.

        With `feed`, the body goes there as it comes, and the response has none.
        """

    async def exchange(self, request: Request, body: bytes | None) -> Response:
        """GET, or POST a body, once and on a connection that stays open. `timeout` is for the whole exchange."""

    async def from_npm(self, name: str) -> bytes | None:
        """Get a package's file with the npm client, if this host has one that can."""

    async def install(self, pack: str) -> None:
        """Make sure of some modules that the script tag fetches only once they are needed."""


class Cache(Protocol):
    async def read(self, key: str) -> Stored | None:
        """Return an entry, unless it is absent or damaged."""

    async def write(self, key: str, entry: Stored) -> None:
        """Write an entry whole or not at all, and ignore a failure. A browser goes on writing after this returns."""

    async def has(self, keys: Collection[str]) -> bool:
        """Wait for the writes under way, and say if these entries and the files that start Python are all there."""

    async def usage(self) -> list[Usage]: ...

    async def evict(self, keys: Collection[str]) -> None: ...

    async def files(self) -> list[CachedFile]: ...

    async def clear(self, url: str | None) -> None:
        """Remove one file, or all."""


class Host(Protocol):
    def keep(self, data: bytes) -> Content:
        """Put bytes where files are kept, which in a browser is outside Python's memory."""

    def join(self, pieces: Sequence[Content]) -> Content:
        """Make one file of bytes and of what `keep` returned. The pieces are of no use afterwards."""

    async def let_events_in(self) -> None:
        """Return once the host has handled the events that are waiting."""

    async def frames(self, source: object, *, copies: bool) -> AsyncGenerator[Shot, None] | None:
        """The frames of a video's file on CPython, or of an element or a camera in a browser, or else None.

        With `copies`, each picture stays as it is until the next is asked for.
        """

    async def open_picture(self, source: object) -> Picture:
        """Open a file's bytes, uint8 RGB(A) pixels or one of the host's own objects, or raise `InputError`."""

    async def open_sound(self, source: object, rate: int, longest: float) -> Sound:
        """Open a `Path`, bytes, an open file or one of the host's own objects, or raise `InputError`.

        It comes at `rate` if that is no trouble. One of more than `longest` seconds may come without its samples.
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
