"""Interpolates a model's outputs, which have more range and precision than a host's pictures."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tasklib.core.tensors import Array


class Kernel(NamedTuple):
    reach: int
    """How many samples it uses on each side."""
    weight: Callable[[Array], Array]
    """The weight of a sample at each distance."""


def _linear_weight(distance: Array) -> Array:
    return 1 - distance


def _cubic_weight(distance: Array) -> Array:
    """Return the weights of the Catmull-Rom spline, which Pillow's bicubic filter also uses."""
    near = (1.5 * distance - 2.5) * distance * distance + 1
    far = ((2.5 - 0.5 * distance) * distance - 4) * distance + 2
    return np.where(distance < 1, near, far)


LINEAR = Kernel(reach=1, weight=_linear_weight)
_CUBIC = Kernel(reach=2, weight=_cubic_weight)


def sample(grid: Array, rows: Array, columns: Array, kernel: Kernel) -> Array:
    """Sample the first two axes at fractional places. Pixel 0 spans 0 to 1, and the edge repeats beyond the grid."""
    sampled_rows = _sample_axis(grid, 0, rows, kernel)
    return _sample_axis(sampled_rows, 1, columns, kernel)


def enlarge(grid: Array, scale: int) -> Array:
    """Enlarge the first two axes by bicubic interpolation."""
    height, width = grid.shape[:2]
    return sample(grid, _centres(height * scale) / scale, _centres(width * scale) / scale, _CUBIC)


def shrink(grid: Array, scale: int) -> Array:
    """Shrink the first two axes. The bicubic kernel is widened by `scale`, so that every pixel counts."""
    height, width = grid.shape[:2]
    widened = Kernel(_CUBIC.reach * scale, lambda distance: _cubic_weight(distance / scale) / scale)
    return sample(grid, _centres(height // scale) * scale, _centres(width // scale) * scale, widened)


def _centres(pixel_count: int) -> Array:
    return np.arange(pixel_count) + 0.5


def _sample_axis(grid: Array, axis: int, places: Array, kernel: Kernel) -> Array:
    weight_shape = [1] * grid.ndim
    weight_shape[axis] = -1
    positions = places - 0.5
    pixel_before = np.floor(positions).astype(int)

    def weighted_neighbours(step: int) -> Array:
        pixels = pixel_before + step
        weights = kernel.weight(np.abs(positions - pixels)).astype(np.float32).reshape(weight_shape)
        weighted: Array = grid.take(pixels, axis, mode="clip") * weights
        return weighted

    first_step, *other_steps = range(1 - kernel.reach, kernel.reach + 1)
    total = weighted_neighbours(first_step)
    for step in other_steps:
        total += weighted_neighbours(step)
    return total
