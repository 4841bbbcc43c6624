"""From a model's grid of pixels back to the picture: without a letterbox's bars, and with what a crop left out."""

from collections.abc import Iterator, Sequence

import numpy as np

from tasklib.core.tensors import Array
from tasklib.processing.vision.placement import Placement
from tasklib.processing.vision.resampling import LINEAR, sample

_BAND_VALUES = 1 << 20


def at_model_size(grid: Array, placement: Placement, unseen: int) -> Array:
    """Return a grid that covers the whole picture, in cells of the model's size. Those outside a crop are `unseen`."""
    scale = np.divide(grid.shape[1::-1], placement.frame)
    left, top = np.rint(placement.offset * scale).astype(int)
    width, height = np.maximum(np.rint(placement.size * scale), 1).astype(int)
    inner = grid[top : top + height, left : left + width]
    if not placement.is_cropped:
        return inner
    # A crop of a long, thin picture could make that far more cells than the picture has pixels.
    cells_a_pixel = np.minimum(np.divide((width, height), placement.region[2:]), 1)
    size = np.maximum(np.rint(placement.picture * cells_a_pixel), 1).astype(int)
    columns, rows = (
        np.floor(_in_region(placement, axis, size[axis]) * inner.shape[1 - axis]).astype(int) for axis in (0, 1)
    )
    whole = inner.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
    return _with_unseen(whole, placement, unseen)


def values_at_input_size(plane: Array, placement: Placement) -> Array:
    """Return a class's probability at each of the picture's own pixels."""
    return _with_unseen(np.concatenate(list(_bands(plane, placement))), placement, 0)


def winners_at_input_size(classes: Array, planes: Sequence[Array], placement: Placement, unseen: int) -> Array:
    """Return the class whose plane is highest at each of the picture's own pixels."""
    bands = _bands(np.stack(planes, axis=-1), placement)
    return _with_unseen(np.concatenate([classes[band.argmax(axis=-1)] for band in bands]), placement, unseen)


def _bands(grid: Array, placement: Placement) -> Iterator[Array]:
    """Enlarge a few rows at a time, so that a large picture never needs a float for every pixel and class."""
    places = []
    for axis in (0, 1):
        in_frame = _in_region(placement, axis, placement.picture[axis]) * placement.size[axis] + placement.offset[axis]
        places.append(in_frame * grid.shape[1 - axis] / placement.frame[axis])
    columns, rows = places
    step = max(1, _BAND_VALUES // (len(columns) * grid[0, 0].size))
    return (sample(grid, rows[top : top + step], columns, LINEAR) for top in range(0, len(rows), step))


def _in_region(placement: Placement, axis: int, count: int) -> Array:
    """Where the centres of `count` cells across the picture lie in the region that the model saw, from 0 to 1."""
    centres = (np.arange(count) + 0.5) * placement.picture[axis] / count
    return (centres - placement.region[axis]) / placement.region[2 + axis]


def _with_unseen(grid: Array, placement: Placement, unseen: int) -> Array:
    if placement.is_cropped:
        columns, rows = (_in_region(placement, axis, grid.shape[1 - axis]) for axis in (0, 1))
        grid[(rows < 0) | (rows > 1)] = unseen
        grid[:, (columns < 0) | (columns > 1)] = unseen
    return grid
