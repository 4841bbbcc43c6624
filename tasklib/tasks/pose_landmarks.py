"""Pose landmarks: the joints of each body, from MediaPipe's BlazePose or from a YOLO -pose model."""

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from tasklib.errors import InputError, ModelError
from tasklib.geometry import Moment, Picture, Size
from tasklib.host.pictures import open_picture, opened_picture
from tasklib.processing.activation import check_numbers, sigmoid
from tasklib.processing.network import wrong_task_error
from tasklib.processing.vision import landmarks, skeletons
from tasklib.processing.vision.crops import Crop, direction, inverse, turned
from tasklib.processing.vision.detector import DETECTOR_DEFAULTS, Detector
from tasklib.processing.vision.landmarks import Blueprint, CropReader, Finder, Memory, Search, Subject
from tasklib.processing.vision.placement import Placement
from tasklib.recipe import Recipe
from tasklib.results import LandmarkObject, LandmarkResult, Mask, PictureSize
from tasklib.tasks.pipeline import Part, Pipeline
from tasklib.tensors import Array

_POINTS, _PRESENCE, _MASK, _HEATMAP, _METRES = range(5)
"""BlazePose's outputs."""
_OUTPUT_SIZES = [39 * 5, 1, 256 * 256, 64 * 64 * 39, 39 * 3]
_BODY_POINTS = 33
"""The next two are the body's centre, and a point on the circle around it."""
_WINDOW = np.arange(-3, 4)
_NEEDS = "the networks of MediaPipe's pose model, in a folder or a .task bundle, or a YOLO -pose model"


def _crop_around(centre: Array, above: Array) -> Crop:
    return Crop.around(centre, 2.5 * math.dist(centre[:2], above[:2]), direction(centre, above) + math.pi / 2)


_POSE = Blueprint(
    "pose",
    grids=((28, 2), (14, 2), (7, 6)),
    detector_scaling=(127.5, 127.5),
    first_crop=lambda detection: _crop_around(detection[2], detection[3]),
)


class PoseLandmarker(Pipeline[LandmarkResult]):
    INPUTS = {"image": "picture"}
    PARTS = ("landmarks", "detector")
    OPTIONAL_PARTS = ("detector",)
    LOAD_OPTIONS = ("labels",)
    DEFAULTS = landmarks.LANDMARK_DEFAULTS | {"mask": False}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        self.recipe = Recipe(labels=("person",)) | self.recipe
        self._yolo = None
        if "detector" in parts and landmarks.output_sizes(self.main) == _OUTPUT_SIZES:
            self._reader = CropReader(self.main)
            self._finder = Finder(parts["detector"], _POSE)
        elif "detector" not in parts and len(self.main.signature.outputs) == 1:
            self._yolo = Detector(self.main, self.recipe)
        else:
            raise wrong_task_error(self.main.signature, _NEEDS)

    async def prepare(self) -> None:
        self._skeleton = skeletons.BLAZEPOSE
        if self._yolo:
            self.recipe = await self._yolo.prepare()
            if not self.recipe.boxes.point_shape:
                raise wrong_task_error(self.main.signature, _NEEDS)
            self._skeleton = skeletons.of_keypoints(self.recipe.boxes.point_shape[0])
        elif len(self.labels) != 1:
            raise ModelError(f"it finds only people, but has {len(self.labels)} `labels`. Leave them out.")

    def start_stream(self) -> Callable[..., Awaitable[LandmarkResult]]:
        return landmarks.remembering(self.predict)

    async def predict(
        self, image: object, stream: tuple[Memory, Moment] | None = None, *, mask: bool, **options: Any
    ) -> LandmarkResult:
        names, edges = self._skeleton
        if self._yolo:
            if mask:
                raise InputError("A YOLO -pose model gives no `mask`. Leave it out.")
            async with opened_picture(image) as picture:
                inputs, placement = self._yolo.feed.read(picture)
            bodies = await self._by_yolo(self._yolo, inputs, placement, stream, **options)
            return LandmarkResult(bodies, names, edges.copy(), picture_size=PictureSize(*placement.picture))
        async with opened_picture(image) as picture:
            subjects = await Search(self._finder, partial(self._look, mask), picture, **options).run(stream)
            size = picture.size
        covered = await _covered_by(subjects, size) if mask else None
        bodies = [subject.found for subject in subjects]
        return LandmarkResult(bodies, names, edges.copy(), mask=covered, picture_size=PictureSize(*size))

    async def _look(self, wants_mask: bool, picture: Picture, crop: Crop) -> Subject:
        wanted = (
            [_POINTS, _PRESENCE, _HEATMAP, _METRES, _MASK] if wants_mask else [_POINTS, _PRESENCE, _HEATMAP, _METRES]
        )
        numbers, presence, heatmap, metres, *mask = await self._reader.run(picture, crop, wanted)
        rows = check_numbers(numbers).reshape(-1, 5)
        points = crop.points_in_picture(_refined(rows[:, :3], heatmap[0], self._reader.size), self._reader.size)
        body = points[:_BODY_POINTS]
        person = LandmarkObject(
            self.labels[0],
            check_numbers(presence).item(),
            landmarks.box_around(body, picture.size),
            body,
            class_index=0,
            world_points=turned(check_numbers(metres).reshape(-1, 3)[:_BODY_POINTS], crop.angle),
            visibility=sigmoid(rows[:_BODY_POINTS, 3]).tolist(),
        )
        next_crop = _crop_around(points[_BODY_POINTS], points[_BODY_POINTS + 1])
        return Subject(person, crop, next_crop, mask[0][0, ..., 0] if mask else None)

    async def _by_yolo(
        self,
        yolo: Detector,
        inputs: list[Array],
        placement: Placement,
        stream: tuple[Memory, Moment] | None,
        *,
        smooth: bool,
        **choice: Any,
    ) -> list[LandmarkObject]:
        outputs = await self.main.run(inputs, wanted=self.recipe.boxes.output_order)
        bodies = []
        for found in yolo.choose(outputs, placement, **DETECTOR_DEFAULTS | choice):
            points, scores = yolo.points_of(found, placement)
            visibility = None if scores is None else np.clip(scores, 0, 1).tolist()
            bodies.append(
                LandmarkObject(
                    found.class_name, found.score, found.box, points, class_index=found.index, visibility=visibility
                )
            )
        if stream is None:
            return bodies
        memory, moment = stream
        if not moment.follows:
            memory.tracker.forget()
        return memory.tracker.follow(bodies, moment.time, smooth=smooth)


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


async def _covered_by(subjects: Sequence[Subject], size: Size) -> Mask:
    covered = np.zeros(size[::-1], bool)
    for subject in subjects:
        assert subject.mask_logits is not None
        levels = np.zeros(subject.mask_logits.shape, np.uint8)  # Its edge stays empty, since a warp repeats that.
        levels[1:-1, 1:-1] = 255 * sigmoid(check_numbers(subject.mask_logits[1:-1, 1:-1]))
        with closing(await open_picture(levels)) as picture:
            covered |= picture.warp(inverse(subject.crop.to_picture(len(levels))), size)[..., 0] > 127
    return Mask(*size, covered.view(np.uint8))


PIPELINE = PoseLandmarker
