"""Sizes and boxes, in the upright picture's own pixels."""

import math
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.tensors import Array


@dataclass(frozen=True)
class PictureSize:
    """The size of the upright image that a result was found in."""

    width: int
    height: int


@dataclass(frozen=True)
class BoundingBox:
    """A box in the upright image's own pixels, measured from its top left corner."""

    origin_x: float
    origin_y: float
    width: float
    height: float

    @property
    def corners(self) -> tuple[float, float, float, float]:
        """Its left, top, right and bottom."""
        return self.origin_x, self.origin_y, self.origin_x + self.width, self.origin_y + self.height

    def crop(self, picture: Any) -> Any:
        """Cut the box out of the image that it was found in, with every pixel that it touches.

        An array gives an array. A PIL image, a path, an open file or bytes gives an upright PIL image.

        Raises:
            InputError: The image cannot be read, or the box lies outside it.
        """
        if isinstance(picture, np.ndarray):
            left, top, right, bottom = self._inside(picture.shape[1], picture.shape[0])
            return picture[top:bottom, left:right].copy()
        try:
            from PIL import Image, ImageOps
        except ImportError as error:
            raise InputError("Without Pillow, as in Pyodide, only an array can be cropped. Pass its pixels.") from error

        try:
            if not isinstance(picture, Image.Image):
                picture = Image.open(BytesIO(picture) if isinstance(picture, bytes) else picture)
            upright = ImageOps.exif_transpose(picture)
        except (OSError, AttributeError) as error:
            raise InputError(f"The picture cannot be cropped: {error}") from error
        return upright.crop(self._inside(*upright.size))

    def _inside(self, width: int, height: int) -> tuple[int, int, int, int]:
        left, top, right, bottom = self.corners
        left, top = max(math.floor(left), 0), max(math.floor(top), 0)
        right, bottom = min(math.ceil(right), width), min(math.ceil(bottom), height)
        if left >= right or top >= bottom:
            raise InputError(f"The box has no pixels in this picture of {width}x{height}.")
        return left, top, right, bottom


def trimmed(mask: Array) -> tuple[BoundingBox, Array]:
    """Return the box around a mask's pixels that are set, and the part of the mask inside it."""
    left, right = np.flatnonzero(mask.any(axis=0))[[0, -1]].tolist()
    top, bottom = np.flatnonzero(mask.any(axis=1))[[0, -1]].tolist()
    return BoundingBox(left, top, right + 1 - left, bottom + 1 - top), mask[top : bottom + 1, left : right + 1]
