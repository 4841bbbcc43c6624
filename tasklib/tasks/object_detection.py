"""Object detection: what is where in this picture?"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from tasklib.core.geometry import Moment, Sampling, Size
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.vision.detector import DETECTOR_DEFAULTS, DETECTOR_OPTIONS, Detector, View
from tasklib.processing.vision.slicing import find_in_tiles
from tasklib.processing.vision.tracking import BoxTracker, remembering
from tasklib.results import DetectedObject, DetectionResult, PictureSize
from tasklib.results.coco import has_coco_names
from tasklib.tasks.pipeline import Part, Pipeline


class ObjectDetector(Pipeline[DetectionResult]):
    INPUTS = {"image": "picture"}
    LOAD_OPTIONS = DETECTOR_OPTIONS
    DEFAULTS = DETECTOR_DEFAULTS | {"tiles": False}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        self._detector = Detector(self.main, self.recipe)

    async def prepare(self) -> None:
        self.recipe = await self._detector.prepare()
        self._is_coco = has_coco_names(self.labels)

    def start_stream(self) -> Callable[..., Awaitable[DetectionResult]]:
        return remembering(self.predict, BoxTracker())

    def sampling(self, picture: Size) -> Sampling:
        return self._detector.feed.sampling(picture)

    async def predict(
        self, image: object, stream: tuple[BoxTracker, Moment] | None = None, *, tiles: bool, **choice: Any
    ) -> DetectionResult:
        async with opened_picture(image) as picture:
            whole = inputs, placement = View(*self._detector.feed.read(picture))
            objects = await find_in_tiles(self._detector, picture, whole, **choice) if tiles else []
        if not tiles:  # The picture has been let go of, so that the next may be decoded meanwhile.
            objects = await self._detector.find(whole, **choice)
        names = self.recipe.point_names
        detected = []
        for found in objects:
            points = self._detector.points_of(found)[0] if names else None
            detected.append(
                DetectedObject(found.class_name, found.score, found.box, class_index=found.index, points=points)
            )
        if stream:
            tracker, moment = stream
            pixels = self._detector.feed.picture_in(inputs, placement)
            detected = tracker.follow(detected, tracker.scenes.change_to(pixels, moment))
        size = PictureSize(*placement.picture)
        return DetectionResult(detected, point_names=names, picture_size=size, has_coco_classes=self._is_coco)


PIPELINE = ObjectDetector
