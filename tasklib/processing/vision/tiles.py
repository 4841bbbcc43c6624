"""Cutting a large picture into tiles that overlap, so that no pixel of the result comes from near a tile's edge."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tasklib.core.tensors import Array

_MARGIN = 16
"""How far from a tile's edge a network's result is taken to be as good as in the whole picture."""


@dataclass(frozen=True)
class Span:
    """A tile along one axis. It covers `size` pixels from `origin`, and gives the result from `start` to `stop`."""

    origin: int
    size: int
    start: int
    stop: int

    @property
    def indices(self) -> Array:
        return np.arange(self.origin, self.origin + self.size)

    def in_picture(self, scale: int) -> slice:
        """The part that it gives, in the enlarged picture."""
        return slice(self.start * scale, self.stop * scale)

    def in_tile(self, scale: int) -> slice:
        """The same part, in the enlarged tile."""
        return slice((self.start - self.origin) * scale, (self.stop - self.origin) * scale)


def spans(length: int, size: int) -> Iterator[Span]:
    """All tiles are of one size, which engines compile for. The last is moved back to end with the picture."""
    margin = min(_MARGIN, size // 4)
    start = 0
    while start < length:
        origin = max(0, min(start - margin, length - size))
        stop = length if origin + size >= length else origin + size - margin
        yield Span(origin, size, start, stop)
        start = stop


def even_size(largest: int, length: int) -> int:
    """The smallest size that needs no more tiles than the largest, so that the last tile repeats little."""
    count = len(list(spans(length, largest)))
    return min(largest, length, math.ceil((length + 2 * _MARGIN * (count - 1)) / count))
