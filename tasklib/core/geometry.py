"""What a picture is to the rest of tasklib, and the words in which it is measured."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.tensors import Array

Size = tuple[int, int]
"""Width and height."""

Region = tuple[float, float, float, float]
"""Left, top, width and height."""

Smoothing = Literal["none", "nearest", "bilinear", "bicubic", "lanczos"]
"""How a picture is averaged as it shrinks. "none" is plain bilinear sampling, which most publishers use."""

Sampling = tuple[Region, Size, Smoothing]
"""A region of a picture, the size that it is scaled to, and how."""

Affine = tuple[float, float, float, float, float, float]
"""a, b, c, d, e and f, which take a place x, y to a·x + b·y + c, d·x + e·y + f. Pixel 0 spans 0 to 1."""

MAX_PIXELS = 80_000_000
"""pictures.js has the same limit."""


class Moment(NamedTuple):
    """Where a frame stands in its stream."""

    time: float | None = None
    """In seconds, if the stream has a clock."""
    follows: bool = True
    """False where a video starts, and after a seek or a change of source."""


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"The picture is {width}x{height}, and must have 1 to {MAX_PIXELS:,} pixels. Scale it first.")


def cell_centres(grids: Sequence[tuple[int, int]]) -> Array:
    """Return anchors as fractions of the input. A grid is its number of cells on a side, and of anchors in each."""
    levels = []
    for cells, in_a_cell in grids:
        rows, columns = np.indices((cells, cells))
        levels.append(((np.column_stack([columns.ravel(), rows.ravel()]) + 0.5) / cells).repeat(in_a_cell, axis=0))
    return np.concatenate(levels).astype(np.float32)


class Picture(Protocol):
    """A decoded picture, upright."""

    @property
    def size(self) -> Size: ...

    def resample(self, region: Region, size: Size, smoothing: Smoothing = "none") -> Array:
        """Scale a region, over white: height x width x RGB(A), as uint8."""

    def warp(self, to_picture: Affine, size: Size) -> Array:
        """Make pixels as `resample` does, each from where `to_picture` says. Beyond the picture, its edge repeats."""

    def rgba(self) -> Array:
        """Every pixel, with its transparency."""

    def close(self) -> None: ...
