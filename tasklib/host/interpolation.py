"""Scaling pixels without smoothing, as a canvas does. Pillow can too, but takes twice as long."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tasklib.geometry import Region, Size
from tasklib.tensors import Array

_STEPS = 256
"""Rows are blended in whole steps of this many to a level, which fills 16 bits."""


class _Taps(NamedTuple):
    """For each new value along an axis, the old ones on either side, and the weight of the second."""

    before: Array
    after: Array
    weights: Array


def interpolated(pixels: Array, region: Region, size: Size) -> Array:
    """Return a region of uint8 pixels at another size. Each new pixel is a blend of the four around its centre."""
    left, top, across, down = region
    height, width, depth = pixels.shape
    rows = _taps(top, down, height, size[1], depth=1)
    columns = _taps(left, across, width, size[0], depth)
    # A row is flat, because numpy is several times slower over an innermost axis of three.
    above, below = (pixels[indices].reshape(size[1], -1) for indices in (rows.before, rows.after))
    steps = np.rint(rows.weights * _STEPS).astype(np.uint16)[:, np.newaxis]
    blended = above * (_STEPS - steps)
    blended += below * steps

    before, after = (blended.take(indices, axis=1).astype(np.float32) for indices in (columns.before, columns.after))
    after -= before
    after *= columns.weights
    after += before
    # This rounds down as Pillow does, which scales the pictures that are too large for this.
    levels: Array = after.astype(np.uint16) // _STEPS
    return levels.astype(np.uint8).reshape(size[1], size[0], depth)


@lru_cache(maxsize=16)
def _taps(start: float, span: float, length: int, count: int, depth: int) -> _Taps:
    centres = np.clip(start + (np.arange(count) + 0.5) * span / count - 0.5, 0, length - 1)
    before = centres.astype(np.intp)
    after = np.minimum(before + 1, length - 1)
    weights = (centres - before).astype(np.float32)

    def for_each_channel(indices: Array) -> Array:
        return np.ravel(indices[:, np.newaxis] * depth + np.arange(depth))

    return _Taps(for_each_channel(before), for_each_channel(after), weights.repeat(depth))
