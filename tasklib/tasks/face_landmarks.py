"""Face landmarks: the mesh of each face, and its expression."""

import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.geometry import Moment, Picture
from tasklib.core.tensors import Array
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.activation import check_numbers, sigmoid
from tasklib.processing.network import wrong_task_error
from tasklib.processing.vision import face_points, landmarks
from tasklib.processing.vision.crops import Crop, direction
from tasklib.processing.vision.landmarks import Blueprint, CropReader, Finder, Memory, Search, Subject
from tasklib.processing.vision.tracking import bounds, remembering
from tasklib.results import LandmarkObject, LandmarkResult, PictureSize
from tasklib.tasks.pipeline import Part, Pipeline

_MARGIN = 1.5
_MESH_POINTS, _WITH_IRISES = 468, 478


def _first_crop(detection: Array) -> Crop:
    start, end, right_eye, left_eye, *_ = detection
    return Crop.around((start + end) / 2, _MARGIN * max(end - start), direction(right_eye, left_eye))


def _next_crop(points: Array) -> Crop:
    left, top, right, bottom = bounds(points)
    angle = direction(points[face_points.RIGHT_EYE_OUTER], points[face_points.LEFT_EYE_OUTER])
    return Crop((left + right) / 2, (top + bottom) / 2, max(_MARGIN * max(right - left, bottom - top), 1), angle)


_FACE = Blueprint(
    "face",
    grids=((16, 2), (8, 6)),
    detector_scaling=(127.5, 127.5),
    first_crop=_first_crop,
    tolerated_skew=math.radians(4),
    sure_score=0.9999,  # Both networks take a face that is upside down for an upright one, at about 0.98.
)


class FaceLandmarker(Pipeline[LandmarkResult]):
    INPUTS = {"image": "picture"}
    PARTS = ("landmarks", "detector", "blendshapes")
    OPTIONAL_PARTS = ("blendshapes",)
    LOAD_OPTIONS = ()
    DEFAULTS = landmarks.LANDMARK_DEFAULTS

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        sizes = landmarks.output_sizes(self.main)
        if sizes[:2] not in ([3 * _MESH_POINTS, 1], [3 * _WITH_IRISES, 1]):
            raise wrong_task_error(self.main.signature, "the points of MediaPipe's face mesh as its output")
        count = sizes[0] // 3
        self._reader = CropReader(self.main)
        self._finder = Finder(parts["detector"], _FACE)
        self._blendshapes = parts.get("blendshapes") if count == _WITH_IRISES else None
        if self._blendshapes and landmarks.output_sizes(self._blendshapes) != [len(face_points.BLENDSHAPES)]:
            raise wrong_task_error(self._blendshapes.signature, "MediaPipe's 52 blendshapes")

        self._names = tuple(face_points.NAMES.get(index, str(index)) for index in range(count))
        irises = face_points.IRIS_EDGES if count == _WITH_IRISES else ()
        self._edges = np.array([*face_points.without_openings(self.recipe.edges or ()), *irises], np.int32).reshape(
            -1, 2
        )
        self._edges.flags.writeable = False  # Every result shares it.
        if self._edges.max(initial=0) >= count:
            raise ModelError("its mesh joins points that it does not have. Get the file again.")

    @property
    def labels(self) -> tuple[str, ...]:
        return ("face",)

    def start_stream(self) -> Callable[..., Awaitable[LandmarkResult]]:
        return remembering(self.predict, Memory())

    async def predict(
        self, image: object, stream: tuple[Memory, Moment] | None = None, **options: Any
    ) -> LandmarkResult:
        async with opened_picture(image) as picture:
            subjects = await Search(self._finder, self._look, picture, **options).run(stream)
            size = PictureSize(*picture.size)
        faces = [await self._with_blendshapes(subject.found) for subject in subjects]
        return LandmarkResult(faces, self._names, self._edges, picture_size=size)

    async def _look(self, picture: Picture, crop: Crop) -> Subject:
        numbers, presence = map(check_numbers, await self._reader.run(picture, crop, wanted=(0, 1)))
        points = crop.points_in_picture(numbers.reshape(-1, 3), self._reader.size)
        face = LandmarkObject(
            "face", sigmoid(presence).item(), landmarks.box_around(points, picture.size), points, class_index=0
        )
        return Subject(face, crop, _next_crop(points))

    async def _with_blendshapes(self, face: LandmarkObject) -> LandmarkObject:
        if not self._blendshapes:
            return face
        [scores] = await self._blendshapes.run([face.points[np.newaxis, face_points.BLENDSHAPE_INPUTS, :2]])
        return replace(
            face, blendshapes=dict(zip(face_points.BLENDSHAPES, check_numbers(scores).ravel().tolist(), strict=True))
        )


PIPELINE = FaceLandmarker
