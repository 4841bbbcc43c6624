"""Pose landmarks: the joints of each body, from MediaPipe's BlazePose or from a YOLO -pose model."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.geometry import Moment
from tasklib.core.recipe import Recipe
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.network import wrong_task_error
from tasklib.processing.vision import landmarks, skeletons
from tasklib.processing.vision.blazepose import WITHOUT_MASK, BlazePose
from tasklib.processing.vision.crop_masks import covered_by
from tasklib.processing.vision.detector import DETECTOR_DEFAULTS, Detector
from tasklib.processing.vision.landmarks import Memory
from tasklib.processing.vision.tracking import remembering
from tasklib.results import LandmarkObject, LandmarkResult, Mask, PictureSize
from tasklib.tasks.pipeline import Part, Pipeline

_NEEDS = "the networks of MediaPipe's pose model, in a folder or a .task bundle, or a YOLO -pose model"


class PoseLandmarker(Pipeline[LandmarkResult]):
    INPUTS = {"image": "picture"}
    PARTS: ClassVar[tuple[str, ...]] = ("landmarks", "detector")
    OPTIONAL_PARTS = ("detector",)
    LOAD_OPTIONS = ("labels",)
    DEFAULTS = landmarks.LANDMARK_DEFAULTS | {"mask": False}

    @classmethod
    def for_parts(cls, parts: Mapping[str, Part]) -> "PoseLandmarker":
        return _BlazePoseLandmarker(parts) if "detector" in parts else _YoloLandmarker({"main": parts["landmarks"]})

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        self.recipe = Recipe(labels=("person",)) | self.recipe

    def start_stream(self) -> Callable[..., Awaitable[LandmarkResult]]:
        return remembering(self.predict, Memory())


class _BlazePoseLandmarker(PoseLandmarker):
    async def prepare(self) -> None:
        self._blazepose = BlazePose(self.main, self.parts["detector"], self.labels)
        await self.main.engine.add_shortcut(WITHOUT_MASK)

    async def predict(
        self, image: object, stream: tuple[Memory, Moment] | None = None, *, mask: bool, **options: Any
    ) -> LandmarkResult:
        async with opened_picture(image) as picture:
            subjects = await self._blazepose.bodies(picture, stream, mask=mask, **options)
            size = picture.size
        covered = Mask(*size, covered_by(subjects, size).view(np.uint8)) if mask else None
        bodies, (names, edges) = [subject.found for subject in subjects], skeletons.BLAZEPOSE
        return LandmarkResult(bodies, names, edges.copy(), mask=covered, picture_size=PictureSize(*size))


class _YoloLandmarker(PoseLandmarker):
    PARTS = ("main",)

    async def prepare(self) -> None:
        if len(self.main.signature.outputs) != 1:
            raise wrong_task_error(self.main.signature, _NEEDS)
        self._detector = Detector(self.main, self.recipe)
        self.recipe = await self._detector.prepare()
        if not self.recipe.boxes.point_shape:
            raise wrong_task_error(self.main.signature, _NEEDS)
        self._skeleton = skeletons.of_keypoints(self.recipe.boxes.point_shape[0])

    async def predict(
        self, image: object, stream: tuple[Memory, Moment] | None = None, *, mask: bool, smooth: bool, **choice: Any
    ) -> LandmarkResult:
        if mask:
            raise InputError("A YOLO -pose model gives no `mask`. Leave it out.")
        async with opened_picture(image) as picture:
            inputs, placement = self._detector.feed.read(picture)
        outputs = await self.main.run(inputs, wanted=self.recipe.boxes.output_order)
        bodies = []
        for found in self._detector.choose(outputs, placement, **DETECTOR_DEFAULTS | choice):
            points, scores = self._detector.points_of(found)
            visibility = None if scores is None else np.clip(scores, 0, 1).tolist()
            bodies.append(
                LandmarkObject(
                    found.class_name, found.score, found.box, points, class_index=found.index, visibility=visibility
                )
            )
        if stream:
            memory, moment = stream
            change = memory.scenes.change_to(self._detector.feed.picture_in(inputs, placement), moment)
            bodies = memory.tracker.follow(bodies, moment.time, change, smooth=smooth)
        names, edges = self._skeleton
        return LandmarkResult(bodies, names, edges.copy(), picture_size=PictureSize(*placement.picture))


PIPELINE = PoseLandmarker
