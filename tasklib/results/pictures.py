"""The results that are themselves pictures."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tasklib.results.base import Result
from tasklib.results.marks import Pixels
from tasklib.results.notebook import Row
from tasklib.results.shapes import Shape


@dataclass(frozen=True)
class Color:
    r: int
    g: int
    b: int


@dataclass(frozen=True, eq=False)
class SegmentationResult(Result):
    """A class for each pixel of a `width` by `height` grid that is laid over the picture."""

    width: int
    height: int
    legend: dict[str, Color] = field(repr=False)
    segmentation_map: Pixels = field(repr=False)
    """height x width x RGBA, in the legend's colours."""
    mask: NDArray[np.uint8 | np.uint16] = field(repr=False)
    """height x width, an index into `labels`."""
    labels: list[str]
    confidence: dict[str, NDArray[np.float32]] | None = field(default=None, repr=False)
    """height x width probabilities, for each class that was asked for."""

    _SHAPES = (Shape("mask", "segmentation_map"),)

    def _rows(self) -> Iterator[Row]:
        shares = (np.bincount(self.mask.ravel()) / self.mask.size).tolist()
        for share, label in sorted(zip(shares, self.labels, strict=False), reverse=True):
            if share:
                color = self.legend[label]
                yield Row(share, label, f"rgb({color.r},{color.g},{color.b})")


@dataclass(frozen=True, eq=False)
class SuperResolutionResult(Result):
    """The larger picture."""

    width: int
    height: int
    data: Pixels = field(repr=False)
    """height x width x RGBA."""

    _SHAPES = (Shape("picture", "data"),)
