"""Putting a mask that was found in a turned crop back into its picture.

A pixel is covered where the probabilities of the four cells around it, interpolated, pass one half. Nearly all pixels
lie between four cells that agree. So the box around a body is filled in blocks, and only those on its outline are
looked at pixel by pixel.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tasklib.core.geometry import Affine, Size
from tasklib.core.tensors import Array
from tasklib.processing.activation import check_numbers, sigmoid
from tasklib.processing.vision.crops import inverse
from tasklib.processing.vision.landmarks import Subject

_LEAST_BLOCK_SIDE = 8
_PIXELS_AT_ONCE = 1 << 17
"""Each takes some 30 bytes meanwhile, which would be too many for a whole photo."""


def covered_by(bodies: Sequence[Subject], size: Size) -> Array:
    """Return whether any of the bodies covers each pixel of their picture."""
    covered = np.zeros(size[::-1], bool)
    for body in bodies:
        grid = _Grid(body)
        x, y = grid.outline
        rows, columns = _span(y, grid.square_extent, size[1]), _span(x, grid.square_extent, size[0])
        if rows and columns:
            covered[rows.start : rows.stop, columns.start : columns.stop] |= _covered_in_box(grid, rows, columns)
    return covered


class _Grid:
    """A body's mask in its crop. A square lies between the centres of four cells, and has the index of the first."""

    def __init__(self, body: Subject) -> None:
        assert body.mask_logits is not None
        self._side = side = len(body.mask_logits)
        self._logits = check_numbers(body.mask_logits).copy()
        self._logits[[0, -1]] = self._logits[:, [0, -1]] = -np.inf  # What lies beyond the grid is read from its edge.
        self._to_picture: Affine = body.crop.to_picture(side)

        is_body = (self._logits > 0).view(np.uint8).ravel()
        pairs = is_body[:-side] + is_body[side:]
        self._corner_counts = np.zeros_like(is_body)
        self._corner_counts[: -side - 1] = pairs[:-1] + pairs[1:]

    @property
    def square_extent(self) -> float:
        """How far a turned square reaches along either axis of the picture."""
        return abs(self._to_picture[0]) + abs(self._to_picture[1])

    @cached_property
    def outline(self) -> tuple[Array, Array]:
        """The x and y in the picture of the middle of each square whose corners disagree."""
        rows, columns = np.divmod(np.flatnonzero(_disagree(self._corner_counts)), self._side)
        a, b, c, d, e, f = self._to_picture
        return a * (columns + 1) + b * (rows + 1) + c, d * (columns + 1) + e * (rows + 1) + f

    def covers(self, x: Array, y: Array) -> Array:
        """Read the pixels at these indices, which are broadcast against each other."""
        a, b, c, d, e, f = inverse(self._to_picture)
        x, y = x.astype(np.float32) + 0.5, y.astype(np.float32) + 0.5
        across = (a * x + (b * y + c - 0.5)).clip(0, self._side - 1)  # A cell's centre is at its index.
        down = (d * x + (e * y + f - 0.5)).clip(0, self._side - 1)
        squares = down.astype(np.intp) * self._side + across.astype(np.intp)
        counts = self._corner_counts.take(squares)
        is_covered: Array = counts == 4

        unsure = np.flatnonzero(_disagree(counts))
        to_corners = np.array([[[0], [1]], [[self._side], [self._side + 1]]])
        upper, lower = sigmoid(self._logits.take(squares.take(unsure) + to_corners))
        left, right = upper + (lower - upper) * _fraction(down.take(unsure))
        is_covered.put(unsure, left + (right - left) * _fraction(across.take(unsure)) > 0.5)
        return is_covered


def _disagree(corner_counts: Array) -> Array:
    return np.asarray((corner_counts > 0) & (corner_counts < 4))


def _fraction(places: Array) -> Array:
    return np.asarray(places - np.floor(places))  # `% 1` is slower.


def _span(middles: Array, extent: float, length: int) -> range:
    """Return the pixels along one axis of the picture, from where the first square starts to where the last ends."""
    if not middles.size:
        return range(0)
    start, stop = math.floor(middles.min() - extent / 2), math.ceil(middles.max() + extent / 2)
    return range(max(start, 0), min(stop, length))


def _covered_in_box(grid: _Grid, rows: range, columns: range) -> Array:
    """Give each block the value of its first pixel, and then read every pixel of those that the outline crosses."""
    left, top, width, height = columns.start, rows.start, len(columns), len(rows)
    block_side = min(max(math.ceil(grid.square_extent), _LEAST_BLOCK_SIDE), max(width, height))
    first_x, first_y = np.arange(left, left + width, block_side), np.arange(top, top + height, block_side)
    first_pixels = grid.covers(first_x, first_y[:, np.newaxis])
    covered = first_pixels.repeat(block_side, axis=1).repeat(block_side, axis=0)
    blocks = covered.reshape(len(first_pixels), block_side, -1, block_side)

    outline_x, outline_y = grid.outline
    outline_in_blocks = (outline_x - left) / block_side, (outline_y - top) / block_side
    crossed_rows, crossed_columns = _crossed(*outline_in_blocks, grid.square_extent / block_side, first_pixels.shape)
    within_block = np.arange(block_side)
    blocks_at_once = max(_PIXELS_AT_ONCE // block_side**2, 1)
    for start in range(0, len(crossed_rows), blocks_at_once):
        block_rows = crossed_rows[start : start + blocks_at_once]
        block_columns = crossed_columns[start : start + blocks_at_once]
        # The axes are a pixel's row, its column and its block, because numpy is slow over a short last axis.
        x = first_x[block_columns] + within_block[:, np.newaxis]
        y = first_y[block_rows] + within_block[:, np.newaxis, np.newaxis]
        blocks[block_rows, :, block_columns] = grid.covers(x, y).transpose(2, 0, 1)
    return covered[:height, :width]


def _crossed(x: Array, y: Array, extent: float, shape: tuple[int, ...]) -> tuple[Array, ...]:
    """Return the rows and columns of the blocks that these squares may touch. All is measured in blocks.

    A square is no larger than a block, so it touches only the blocks at its two ends along each axis.
    """
    ends = np.array([[-0.5], [0.5]]) * extent
    rows = (y + ends).clip(0, shape[0] - 1).astype(np.intp)
    columns = (x + ends).clip(0, shape[1] - 1).astype(np.intp)
    is_crossed = np.zeros(shape, bool)
    is_crossed[rows[:, np.newaxis], columns] = True
    return is_crossed.nonzero()
