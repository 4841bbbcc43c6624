"""What a picture is to the rest of tasklib, and the words in which it is measured."""

from typing import Literal, Protocol

from tasklib.errors import InputError
from tasklib.tensors import Array

Size = tuple[int, int]
"""Width and height."""

Region = tuple[float, float, float, float]
"""Left, top, width and height."""

Smoothing = Literal["none", "nearest", "bilinear", "bicubic", "lanczos"]
"""How a picture is averaged as it shrinks. "none" is plain bilinear sampling, which most publishers use."""

Sampling = tuple[Region, Size, Smoothing]
"""A region of a picture, the size that it is scaled to, and how."""

MAX_PIXELS = 80_000_000
"""pictures.js has the same limit."""


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"The picture is {width}x{height}, and must have 1 to {MAX_PIXELS:,} pixels. Scale it first.")


class Picture(Protocol):
    """A decoded picture, upright."""

    @property
    def size(self) -> Size: ...

    def resample(self, region: Region, size: Size, smoothing: Smoothing = "none") -> Array:
        """Scale a region, over white: height x width x RGB(A), as uint8."""

    def rgba(self) -> Array:
        """Every pixel, with its transparency."""

    def close(self) -> None: ...
