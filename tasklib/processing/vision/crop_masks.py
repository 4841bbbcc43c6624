"""Putting a mask that was found in a turned crop back into its picture."""

from collections.abc import Awaitable, Callable
from contextlib import closing

import numpy as np

from tasklib.geometry import Affine, Picture, Size
from tasklib.processing.activation import check_numbers, sigmoid
from tasklib.processing.vision.crops import inverse, starting_at
from tasklib.processing.vision.landmarks import Subject
from tasklib.results.boxes import trimmed
from tasklib.tensors import Array

_MARGIN = 2
"""One cell for the body's edge to be interpolated with, and one that stays empty."""


async def pixels_of(body: Subject, size: Size, open_picture: Callable[[Array], Awaitable[Picture]]) -> Array:
    """Return whether the body covers each pixel of its picture.

    The host's own pictures warp faster than numpy. Only the box around the body is warped, since it is mostly small.
    """
    assert body.mask_logits is not None
    covered = np.zeros(size[::-1], bool)
    if not (check_numbers(body.mask_logits) > 0).any():
        return covered
    levels, origin = _levels_around_body(body.mask_logits)
    to_picture = starting_at(body.crop.to_picture(len(body.mask_logits)), origin)
    left, top, right, bottom = _reach(levels, to_picture, size)
    if left < right and top < bottom:
        with closing(await open_picture(levels)) as picture:
            warped = picture.warp(starting_at(inverse(to_picture), (left, top)), (right - left, bottom - top))
        covered[top:bottom, left:right] = warped[..., 0] > 127
    return covered


def _levels_around_body(logits: Array) -> tuple[Array, tuple[int, int]]:
    """Return the part of a mask that holds the body, as grey levels, and where it starts."""
    box, _ = trimmed(logits > 0)
    left, top, right, bottom = map(int, box.corners)
    left, top = max(left - _MARGIN, 0), max(top - _MARGIN, 0)
    part = logits[top : bottom + _MARGIN, left : right + _MARGIN]
    levels = np.zeros(part.shape, np.uint8)  # Its edge stays empty, since a warp repeats that.
    levels[1:-1, 1:-1] = 255 * sigmoid(part[1:-1, 1:-1])
    return levels, (left, top)


def _reach(levels: Array, to_picture: Affine, size: Size) -> list[int]:
    """Return the left, top, right and bottom of the picture's pixels that a turned grid may touch."""
    height, width = levels.shape
    corners = np.reshape(to_picture, (2, 3)) @ np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
    edges = [*np.floor(corners.min(axis=1)), *np.ceil(corners.max(axis=1))]
    return [int(min(max(edge, 0), limit)) for edge, limit in zip(edges, size * 2, strict=True)]
