"""Putting a mask that was found in a turned crop back into its picture.

A pixel is covered where the probabilities of the four cells around it, interpolated, pass one half. Nearly all pixels
lie between four cells that agree, so only the few on the body's outline are interpolated.
"""

from collections.abc import Sequence

import numpy as np

from tasklib.geometry import Affine, Size
from tasklib.processing.activation import check_numbers, sigmoid
from tasklib.processing.vision.crops import inverse, starting_at
from tasklib.processing.vision.landmarks import Subject
from tasklib.results.boxes import trimmed
from tasklib.tensors import Array

_PIXELS_AT_ONCE = 1 << 17
"""Each takes some 30 bytes meanwhile, which would be too many for a whole photo."""


def covered_by(bodies: Sequence[Subject], size: Size) -> Array:
    """Return whether any of the bodies covers each pixel of their picture."""
    covered = np.zeros(size[::-1], bool)
    for body in bodies:
        assert body.mask_logits is not None
        logits = _with_empty_edge(check_numbers(body.mask_logits))
        is_body = logits > 0
        if is_body.any():
            box, _ = trimmed(is_body)
            left, top, right, bottom = map(int, box.corners)
            to_picture = starting_at(body.crop.to_picture(len(logits)), (left - 1, top - 1))
            _mark(covered, logits[top - 1 : bottom + 1, left - 1 : right + 1], to_picture)
    return covered


def _with_empty_edge(logits: Array) -> Array:
    """What lies beyond a grid is read from its edge."""
    edged = logits.copy()
    edged[[0, -1]] = edged[:, [0, -1]] = -np.inf
    return edged


def _mark(covered: Array, logits: Array, to_picture: Affine) -> None:
    """Set the pixels that a turned grid covers. No cell on its edge is part of the body."""
    left, top, right, bottom = _reach(logits, to_picture, (covered.shape[1], len(covered)))
    if left == right:
        return
    a, b, c, d, e, f = inverse(to_picture)
    corner_counts = _corner_counts(logits > 0)
    columns = np.arange(left, right, dtype=np.float32) + 0.5
    rows_at_once = max(_PIXELS_AT_ONCE // len(columns), 1)
    for first in range(top, bottom, rows_at_once):
        band = covered[first : min(first + rows_at_once, bottom), left:right]
        rows = np.arange(first, first + len(band), dtype=np.float32)[:, np.newaxis] + 0.5
        across = a * columns + (b * rows + c - 0.5)  # A cell's centre is at its index.
        down = d * columns + (e * rows + f - 0.5)
        band |= _is_covered(logits, corner_counts, across.ravel(), down.ravel()).reshape(band.shape)


def _corner_counts(is_body: Array) -> Array:
    """Count the body's cells in the square of four that starts at each cell. None starts in the last row or column."""
    ones = is_body.view(np.uint8)
    pairs = ones[:-1] + ones[1:]
    counts = np.zeros_like(ones)
    counts[:-1, :-1] = pairs[:, :-1] + pairs[:, 1:]
    return counts


def _is_covered(logits: Array, corner_counts: Array, across: Array, down: Array) -> Array:
    """Read a grid at places that are measured in cells."""
    height, width = logits.shape
    across, down = across.clip(0, width - 1), down.clip(0, height - 1)
    squares = down.astype(np.intp) * width + across.astype(np.intp)
    counts = corner_counts.take(squares)
    is_covered: Array = counts == 4

    outline = np.flatnonzero((counts > 0) & ~is_covered)
    corners = sigmoid(logits.take(squares[outline] + np.array([[[0], [1]], [[width], [width + 1]]])))
    left, right = corners[0] + (corners[1] - corners[0]) * (down[outline] % 1)
    is_covered[outline] = left + (right - left) * (across[outline] % 1) > 0.5
    return is_covered


def _reach(logits: Array, to_picture: Affine, size: Size) -> list[int]:
    """Return the left, top, right and bottom of the picture's pixels that a turned grid may touch."""
    height, width = logits.shape
    corners = np.reshape(to_picture, (2, 3)) @ np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
    edges = [*np.floor(corners.min(axis=1)), *np.ceil(corners.max(axis=1))]
    return [int(min(max(edge, 0), limit)) for edge, limit in zip(edges, size * 2, strict=True)]
