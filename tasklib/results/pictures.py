"""The results that are themselves pictures."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tasklib.results.base import Result, flat
from tasklib.results.boxes import PictureSize, trimmed
from tasklib.results.classes import is_background
from tasklib.results.coco import has_coco_names
from tasklib.results.datasets import Annotating, Annotation
from tasklib.results.marks import Numbers, Pixels, occasional
from tasklib.results.notebook import Row
from tasklib.results.shapes import Shape


@dataclass(frozen=True)
class Color:
    r: int
    g: int
    b: int


@dataclass(frozen=True, eq=False)
class SegmentationResult(Result, Annotating):
    """A class for each pixel of a `width` by `height` grid that is laid over the image."""

    width: int
    height: int
    legend: dict[str, Color] = field(repr=False)
    segmentation_map: Pixels = field(repr=False)
    """height x width x RGBA, in the legend's colours."""
    mask: Annotated[NDArray[np.uint8 | np.uint16], Numbers()] = field(repr=False)
    """height x width, an index into `labels`."""
    labels: list[str]
    confidence: dict[str, Annotated[NDArray[np.float32], Numbers()]] | None = field(default=None, repr=False)
    """height x width probabilities, for each class that was asked for."""
    _: KW_ONLY
    picture_size: PictureSize | None = occasional()

    _SHAPES = (Shape("mask", "segmentation_map"),)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each class that has pixels, with its share of them."""
        shares = (np.bincount(self.mask.ravel()) / self.mask.size).tolist()
        return [
            {"class_name": self.labels[index], "class_index": index, "share": share}
            for index, share in enumerate(shares)
            if share
        ]

    @property
    def has_coco_classes(self) -> bool:  # type: ignore[override]
        return has_coco_names(self.labels)

    def _annotations(self) -> Iterator[Annotation]:
        """One for each class but the background, at the picture's size."""
        size = self.picture_size or PictureSize(self.width, self.height)
        rows = (2 * np.arange(size.height) + 1) * self.height // (2 * size.height)
        columns = (2 * np.arange(size.width) + 1) * self.width // (2 * size.width)
        classes = self.mask[np.ix_(rows, columns)]
        for index in np.flatnonzero(np.bincount(classes.ravel())).tolist():
            if not is_background(self.labels[index]):
                yield Annotation(self.labels[index], index, 1.0, *trimmed(classes == index))

    def _rows(self) -> Iterator[Row]:
        for share, label in sorted(((row["share"], row["class_name"]) for row in self.to_rows()), reverse=True):
            color = self.legend[label]
            yield Row(share, label, f"rgb({color.r},{color.g},{color.b})")


@dataclass(frozen=True, eq=False)
class SuperResolutionResult(Result):
    """The larger image."""

    width: int
    height: int
    data: Pixels = field(repr=False)
    """height x width x RGBA."""
    _: KW_ONLY
    picture_size: PictureSize | None = occasional()

    _SHAPES = (Shape("picture", "data"),)

    def to_rows(self) -> list[dict[str, Any]]:
        return [flat(self)]
