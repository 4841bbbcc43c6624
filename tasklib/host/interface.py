"""The contract that `browser` and `native` both keep."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from tasklib.tensors import Array

Size = tuple[int, int]
"""Width and height."""

Region = tuple[float, float, float, float]
"""Left, top, width and height."""


@dataclass(frozen=True)
class Progress:
    """How far the download of one file has come, in bytes."""

    file: str
    loaded: int
    total: int | None
    """None while the server has not said."""


OnProgress = Callable[[Progress], object]


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    """Keyed in lower case."""
    body: bytes


class Picture(Protocol):
    """A decoded picture, upright."""

    @property
    def size(self) -> Size: ...

    def resample(self, region: Region, size: Size) -> Array:
        """Scale a region by plain bilinear sampling, over white: height x width x RGB(A), as uint8."""

    def close(self) -> None: ...


class Host(Protocol):
    def locate(self, reference: str) -> str:
        """Say which URL or path a reference without a scheme stands for."""

    async def download(self, url: str, on_progress: OnProgress | None) -> bytes:
        """Get a whole file, or raise `DownloadError`."""

    async def request(self, url: str, body: bytes | None, headers: Mapping[str, str], timeout: float) -> Response:
        """GET, or POST a body. Any status is a response; no answer in time is a `DownloadError`."""

    async def open_picture(self, source: object) -> Picture:
        """Open a file's bytes, uint8 RGB(A) pixels or one of the host's own objects, or raise `InputError`."""
