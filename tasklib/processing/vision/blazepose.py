"""Reading MediaPipe's BlazePose, which gives each body's points and its mask."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.geometry import Moment, Picture
from tasklib.core.tensors import Array
from tasklib.processing.activation import check_numbers, sigmoid
from tasklib.processing.network import Network, wrong_task_error
from tasklib.processing.vision import landmarks
from tasklib.processing.vision.crops import Crop, direction, turned
from tasklib.processing.vision.landmarks import Blueprint, CropReader, Finder, Memory, Search, Subject
from tasklib.results import LandmarkObject

_POINTS, _PRESENCE, _MASK, _HEATMAP, _METRES = range(5)
"""BlazePose's outputs."""
WITHOUT_MASK = (_POINTS, _PRESENCE, _HEATMAP, _METRES)
"""The outputs that the points need. The mask's own layers take two fifths of the network's time."""
_OUTPUT_SIZES = [39 * 5, 1, 256 * 256, 64 * 64 * 39, 39 * 3]
_BODY_POINTS = 33
"""The next two are the body's centre, and a point on the circle around it."""
_WINDOW = np.arange(-3, 4)


def _crop_around(centre: Array, above: Array) -> Crop:
    return Crop.around(centre, 2.5 * math.dist(centre[:2], above[:2]), direction(centre, above) + math.pi / 2)


_POSE = Blueprint(
    "pose",
    grids=((28, 2), (14, 2), (7, 6)),
    detector_scaling=(127.5, 127.5),
    first_crop=lambda detection: _crop_around(detection[2], detection[3]),
)


class BlazePose:
    def __init__(self, network: Network, detector: Network, labels: Sequence[str]) -> None:
        if landmarks.output_sizes(network) != _OUTPUT_SIZES:
            raise wrong_task_error(network.signature, "the outputs of MediaPipe's pose model")
        if len(labels) != 1:
            raise ModelError(f"it finds only people, but has {len(labels)} `labels`. Leave them out.")
        [self._label] = labels
        self._reader = CropReader(network)
        self._finder = Finder(detector, _POSE)

    async def bodies(
        self, picture: Picture, stream: tuple[Memory, Moment] | None, *, mask: bool, **options: Any
    ) -> list[Subject]:
        """The options are those of `Search`. With `mask`, the bodies can be given to `covered_by`."""
        return await Search(self._finder, partial(self._look, mask), picture, **options).run(stream)

    async def _look(self, wants_mask: bool, picture: Picture, crop: Crop) -> Subject:
        wanted = (*WITHOUT_MASK, _MASK) if wants_mask else WITHOUT_MASK
        numbers, presence, heatmap, metres, *mask = await self._reader.run(picture, crop, wanted)
        rows = check_numbers(numbers).reshape(-1, 5)
        points = crop.points_in_picture(_refined(rows[:, :3], heatmap[0], self._reader.size), self._reader.size)
        body = points[:_BODY_POINTS]
        person = LandmarkObject(
            self._label,
            check_numbers(presence).item(),
            landmarks.box_around(body, picture.size),
            body,
            class_index=0,
            world_points=turned(check_numbers(metres).reshape(-1, 3)[:_BODY_POINTS], crop.angle),
            visibility=sigmoid(rows[:_BODY_POINTS, 3]).tolist(),
        )
        next_crop = _crop_around(points[_BODY_POINTS], points[_BODY_POINTS + 1])
        return Subject(person, crop, next_crop, mask[0][0, ..., 0] if mask else None)


def _refined(points: Array, heatmap: Array, size: int) -> Array:
    """Move each point to the centre of the heat around it, if there is enough. Without that they are 16 pixels off."""
    cells = len(heatmap)
    places = (points[:, :2] * (cells / size)).astype(int)
    columns = places[:, 0, np.newaxis, np.newaxis] + _WINDOW
    rows = places[:, 1, np.newaxis, np.newaxis] + _WINDOW[:, np.newaxis]
    own_maps = np.arange(len(points))[:, np.newaxis, np.newaxis]
    is_inside = (rows >= 0) & (rows < cells) & (columns >= 0) & (columns < cells)
    heat = sigmoid(heatmap[rows % cells, columns % cells, own_maps]) * is_inside

    is_warm = (heat.max(axis=(1, 2)) >= 0.5) & is_inside[:, len(_WINDOW) // 2, len(_WINDOW) // 2]
    total = heat.sum(axis=(1, 2))[is_warm]
    refined = points.copy()
    for axis, indices in enumerate((columns, rows)):
        refined[is_warm, axis] = (heat * indices).sum(axis=(1, 2))[is_warm] / total * (size / cells)
    return refined
