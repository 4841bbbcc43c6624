"""A turned square of a picture, which is what a landmark network looks at."""

import math
from dataclasses import dataclass

import numpy as np

from tasklib.core.geometry import Affine
from tasklib.core.tensors import Array
from tasklib.results import BoundingBox


@dataclass(frozen=True)
class Crop:
    """In the picture's pixels. The angle is clockwise, in radians."""

    x: float
    y: float
    side: float
    angle: float

    @classmethod
    def around(cls, centre: Array, side: float, angle: float) -> "Crop":
        return cls(float(centre[0]), float(centre[1]), max(float(side), 1), angle)

    @property
    def box(self) -> BoundingBox:
        """Where it would be if it were not turned."""
        return BoundingBox(self.x - self.side / 2, self.y - self.side / 2, self.side, self.side)

    def to_picture(self, size: int) -> Affine:
        """Say where each pixel of a `size` by `size` input lies.

        The networks were trained with OpenCV's habit of putting a pixel's centre at its index. Leaving out that half
        pixel on either side moves a hand's points by up to 11 pixels.
        """
        step = self.side / size
        cos, sin = step * math.cos(self.angle), step * math.sin(self.angle)
        middle = size / 2 + 0.5
        return cos, -sin, self.x + 0.5 - middle * (cos - sin), sin, cos, self.y + 0.5 - middle * (sin + cos)

    def points_in_picture(self, points: Array, size: int, depth_scale: float = 1) -> Array:
        """Map rows of x, y and z from such an input to the picture."""
        a, b, c, d, e, f = self.to_picture(size)
        # A point has a pixel's centre at its index, and the affine has it half a pixel further on.
        origin = [c + (a + b - 1) / 2, f + (d + e - 1) / 2, 0]
        rows = np.array([[a, d, 0], [b, e, 0], [0, 0, self.side / size * depth_scale], origin], np.float32)
        return np.asarray(points @ rows[:3] + rows[3])


def turned(points: Array, angle: float) -> Array:
    """Turn rows of x, y and z clockwise about the origin."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.asarray(points @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32))


def direction(start: Array, end: Array) -> float:
    """The angle of the line from one point to another, clockwise from the x axis."""
    return math.atan2(end[1] - start[1], end[0] - start[0])


def inverse(affine: Affine) -> Affine:
    a, b, c, d, e, f = affine
    area = a * e - b * d
    return e / area, -b / area, (b * f - c * e) / area, -d / area, a / area, (c * d - a * f) / area
