"""Finding small objects in a large picture: which tiles a detector is shown, and which of their boxes count."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tasklib.core.geometry import Picture, Region, Size
from tasklib.core.tensors import Array
from tasklib.processing.vision.detector import Detector, Found, View
from tasklib.processing.vision.tracking import overlap

_OVERLAP = 1 / 3
"""An object of up to this share of a tile is whole in one of them. A larger one is left to the next larger tiles."""
_SMALL_TILE = 256
"""In pixels. Tiles of half that side take four times as long, for objects that are hardly there."""
_LEAST_SHRINKING, _MOST_SHRINKING = 4, 16
_EDGE = 0.01
"""A box this near a tile's edge, as a share of the tile, may have been cut off."""
_CLOSE_UP, _CONFIRMING_IOU = 3, 0.4
_INSIDE, _LEAST_PART = 0.7, 1 / 16
"""A box may be a part of another if that much of it is inside, and it has that much of the other's area."""
_WHOLE = 0


@dataclass
class _Sighting:
    found: Found
    group: int
    """Only boxes of one group can show the same object."""
    views: set[int]
    """The numbers of the tiles that it was seen in. The whole picture has one too."""


async def find_in_tiles(detector: Detector, picture: Picture, whole: View, **choice: Any) -> list[Found]:
    """Return what the whole picture and its tiles show, each object once, and best first."""

    async def look(tile: Region | None) -> list[Found]:
        view = View(*detector.feed.read(picture, tile)) if tile else whole
        return await detector.find(view, **choice | {"max_results": None})  # The best of a tile may be cut off.

    async def is_confirmed(found: Found) -> bool:
        """A hundred tiles are a hundred chances of a false find. Few of those outlast a closer look."""
        return any(overlap(found.box, it.box) > _CONFIRMING_IOU for it in await look(_close_up(found, picture.size)))

    by_class = not detector.recipe.boxes.suppress_across_classes
    sightings = [
        _Sighting(found, found.index * by_class, {number})
        for number, tile in enumerate([None, *tile_regions(picture.size, detector.feed.tile_frame)], _WHOLE)
        for found in await look(tile)
        if not (tile and _is_cut(found, tile, picture.size))
    ]
    merged = _merged(sightings, choice["iou_threshold"])
    sure = [it for it in merged if _WHOLE in it.views or await is_confirmed(it.found)]
    return sorted((it.found for it in _without_parts(sure)), key=lambda it: -it.score)[: choice["max_results"]]


def tile_regions(picture: Size, frame: Size) -> Iterator[Region]:
    """Yield tiles in the shape of a model's frame. From scale to scale their side about halves, down to its own."""
    whole = max(picture[0] / frame[0], picture[1] / frame[1])
    least = max(1, min(_SMALL_TILE / max(frame), whole / _LEAST_SHRINKING), whole / _MOST_SHRINKING)
    count = round(math.log2(whole / least))
    for level in range(1, count + 1):
        scale = whole * (least / whole) ** (level / count)
        width, height = (min(round(side * scale), limit) for side, limit in zip(frame, picture, strict=True))
        for top in _starts(picture[1], height):
            for left in _starts(picture[0], width):
                yield left, top, width, height


def _starts(length: int, side: int) -> list[int]:
    steps = math.ceil((length - side) / (side * (1 - _OVERLAP)))
    return [round(step * (length - side) / max(steps, 1)) for step in range(steps + 1)]


def _is_cut(found: Found, tile: Region, picture: Size) -> bool:
    """Whether its box reaches an edge of the tile, other than the picture's own."""
    corners = found.box.corners
    for axis in (0, 1):
        start, end, margin = tile[axis], tile[axis] + tile[2 + axis], _EDGE * tile[2 + axis]
        if (start > 0 and corners[axis] < start + margin) or (end < picture[axis] and corners[2 + axis] > end - margin):
            return True
    return False


def _close_up(found: Found, picture: Size) -> Region:
    """Return a tile with the object in its middle, as far as the picture allows."""
    corners, tile = np.reshape(found.box.corners, (2, 2)), np.array(found.placement.region[2:])
    share = min(1, _CLOSE_UP * ((corners[1] - corners[0]) / tile).max())
    size = np.maximum(np.floor(tile * share), 1)
    start = np.clip(np.round(corners.mean(axis=0) - size / 2), 0, picture - size)
    left, top, width, height = np.concatenate([start, size]).tolist()
    return left, top, width, height


def _merged(sightings: Sequence[_Sighting], iou_threshold: float) -> list[_Sighting]:
    """Keep the best of the boxes that overlap too much. Within one view, the model's word stands."""
    ranked = sorted(sightings, key=lambda it: -it.found.score)
    corners, is_taken = _corners(ranked), np.zeros(len(ranked), bool)
    for place, best in enumerate(ranked):
        if not is_taken[place]:
            shared, smaller, larger = _areas(corners[place], corners[place + 1 :])
            for other in place + 1 + np.flatnonzero(shared > iou_threshold * (smaller + larger - shared)):
                if ranked[other].group == best.group and not is_taken[other] and not ranked[other].views & best.views:
                    best.views |= ranked[other].views
                    is_taken[other] = True
    return [it for it, taken in zip(ranked, is_taken, strict=True) if not taken]


def _without_parts(sightings: Sequence[_Sighting]) -> list[_Sighting]:
    """A tile may take a head for a whole dog. But some view shows a child together with the mother behind it."""
    ranked = sorted(sightings, key=lambda it: _WHOLE not in it.views)
    corners, kept = _corners(ranked), np.zeros(len(ranked), bool)
    for place, sighting in enumerate(ranked):
        shared, smaller, larger = _areas(corners[place], corners)
        nested = np.flatnonzero(kept & (shared > _INSIDE * smaller) & (smaller > _LEAST_PART * larger))
        kept[place] = all(ranked[it].group != sighting.group or ranked[it].views & sighting.views for it in nested)
    return [it for it, is_kept in zip(ranked, kept, strict=True) if is_kept]


def _corners(sightings: Sequence[_Sighting]) -> Array:
    return np.array([it.found.box.corners for it in sightings]).reshape(-1, 4)


def _areas(one: Array, others: Array) -> tuple[Array, Array, Array]:
    """For each of the others: the area that the two boxes share, that of the smaller, and that of the larger."""
    shared = np.maximum(np.minimum(one[2:], others[:, 2:]) - np.maximum(one[:2], others[:, :2]), 0).prod(axis=1)
    own, theirs = (one[2:] - one[:2]).prod(), (others[:, 2:] - others[:, :2]).prod(axis=1)
    return shared, np.minimum(own, theirs), np.maximum(own, theirs)
