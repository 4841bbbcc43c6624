"""Hand landmarks: the joints of each hand, and whether it is a left or a right one."""

import math
from collections.abc import Awaitable, Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from tasklib.core.geometry import Moment, Picture
from tasklib.core.tensors import Array
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.activation import check_numbers
from tasklib.processing.network import wrong_task_error
from tasklib.processing.vision import landmarks
from tasklib.processing.vision.crops import Crop, direction, turned
from tasklib.processing.vision.landmarks import Blueprint, CropReader, Finder, Memory, Search, Subject
from tasklib.processing.vision.tracking import remembering
from tasklib.results import LandmarkObject, LandmarkResult, PictureSize
from tasklib.tasks.pipeline import Part, Pipeline

_FINGERS = ("index_finger", "middle_finger", "ring_finger", "pinky")
_NAMES = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(f"{finger}_{joint}" for finger in _FINGERS for joint in ("mcp", "pip", "dip", "tip")),
)
_LINES = ((0, 1, 2, 3, 4), (0, 5, 9, 13, 17, 0), (5, 6, 7, 8), (9, 10, 11, 12), (13, 14, 15, 16), (17, 18, 19, 20))
_EDGES = np.array([edge for line in _LINES for edge in pairwise(line)], np.int32)
_STEADY_POINTS = (0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18)
"""The palm and the lower joints, which move little as the fingers bend."""
_DEPTH_SCALE = 1 / 0.4
_UPWARDS = math.pi / 2


def _first_crop(palm: Array) -> Crop:
    start, end, wrist, _, middle_knuckle, *_ = palm
    angle = direction(wrist, middle_knuckle) + _UPWARDS
    width, height = end - start
    towards_the_fingers = np.array([math.sin(angle), -math.cos(angle)])
    return Crop.around((start + end) / 2 + 0.5 * height * towards_the_fingers, 2.6 * max(width, height), angle)


def _next_crop(points: Array) -> Crop:
    knuckles = ((points[5] + points[13]) / 2 + points[9]) / 2
    angle = direction(points[0], knuckles) + _UPWARDS
    upright = turned(points[list(_STEADY_POINTS)], -angle)
    corner, size = upright.min(axis=0), np.ptp(upright, axis=0)
    centre = turned(corner + size * [0.5, 0.4, 0], angle)  # A little towards the fingers.
    return Crop.around(centre, 2 * size[:2].max(), angle)


_HAND = Blueprint("hand", grids=((24, 2), (12, 6)), detector_scaling=(0, 255), first_crop=_first_crop)


class HandLandmarker(Pipeline[LandmarkResult]):
    INPUTS = {"image": "picture"}
    PARTS = ("landmarks", "detector")
    LOAD_OPTIONS = ()
    DEFAULTS = landmarks.LANDMARK_DEFAULTS

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        if landmarks.output_sizes(self.main) != [3 * len(_NAMES), 1, 1, 3 * len(_NAMES)]:
            raise wrong_task_error(self.main.signature, "the outputs of MediaPipe's hand model")
        self._reader = CropReader(self.main)
        self._finder = Finder(parts["detector"], _HAND)

    @property
    def labels(self) -> tuple[str, ...]:
        return ("left", "right")

    def start_stream(self) -> Callable[..., Awaitable[LandmarkResult]]:
        return remembering(self.predict, Memory())

    async def predict(
        self, image: object, stream: tuple[Memory, Moment] | None = None, **options: Any
    ) -> LandmarkResult:
        async with opened_picture(image) as picture:
            subjects = await Search(self._finder, self._look, picture, **options).run(stream)
            size = PictureSize(*picture.size)
        return LandmarkResult([subject.found for subject in subjects], _NAMES, _EDGES.copy(), picture_size=size)

    async def _look(self, picture: Picture, crop: Crop) -> Subject:
        numbers, presence, rightness, metres = map(check_numbers, await self._reader.run(picture, crop, range(4)))
        points = crop.points_in_picture(numbers.reshape(-1, 3), self._reader.size, _DEPTH_SCALE)
        side = int(rightness.item() > 0.5)
        hand = LandmarkObject(
            self.labels[side],
            presence.item(),
            landmarks.box_around(points, picture.size),
            points,
            class_index=side,
            world_points=turned(metres.reshape(-1, 3), crop.angle),
        )
        return Subject(hand, crop, _next_crop(points))


PIPELINE = HandLandmarker
