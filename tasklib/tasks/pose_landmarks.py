"""Pose landmarks: the joints of each body, from MediaPipe's BlazePose or from a YOLO -pose model."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.geometry import Moment
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.network import wrong_task_error
from tasklib.processing.vision import landmarks, skeletons
from tasklib.processing.vision.blazepose import WITHOUT_MASK, BlazePose
from tasklib.processing.vision.crop_masks import covered_by
from tasklib.processing.vision.detector import DETECTOR_DEFAULTS, Detector
from tasklib.processing.vision.landmarks import Memory
from tasklib.processing.vision.placement import Placement
from tasklib.processing.vision.tracking import remembering
from tasklib.results import LandmarkObject, LandmarkResult, Mask, PictureSize
from tasklib.tasks.pipeline import Part, Pipeline

_NEEDS = "the networks of MediaPipe's pose model, in a folder or a .task bundle, or a YOLO -pose model"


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
        if "detector" in parts:
            self._blazepose = BlazePose(self.main, parts["detector"], self.labels)
        elif len(self.main.signature.outputs) == 1:
            self._yolo = Detector(self.main, self.recipe)
        else:
            raise wrong_task_error(self.main.signature, _NEEDS)

    async def prepare(self) -> None:
        if not self._yolo:
            self._skeleton = skeletons.BLAZEPOSE
            await self.main.engine.add_shortcut(WITHOUT_MASK)
            return
        self.recipe = await self._yolo.prepare()
        if not self.recipe.boxes.point_shape:
            raise wrong_task_error(self.main.signature, _NEEDS)
        self._skeleton = skeletons.of_keypoints(self.recipe.boxes.point_shape[0])

    def start_stream(self) -> Callable[..., Awaitable[LandmarkResult]]:
        return remembering(self.predict, Memory())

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
            subjects = await self._blazepose.bodies(picture, stream, mask=mask, **options)
            size = picture.size
        covered = Mask(*size, covered_by(subjects, size).view(np.uint8)) if mask else None
        bodies = [subject.found for subject in subjects]
        return LandmarkResult(bodies, names, edges.copy(), mask=covered, picture_size=PictureSize(*size))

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
        change = memory.scenes.change_to(yolo.feed.picture_in(inputs, placement), moment)
        return memory.tracker.follow(bodies, moment.time, change, smooth=smooth)


PIPELINE = PoseLandmarker
