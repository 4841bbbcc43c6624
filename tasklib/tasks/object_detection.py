"""Object detection: what is where in this picture?"""

from collections.abc import Mapping
from typing import Any

from tasklib.geometry import Sampling, Size
from tasklib.host.pictures import opened_picture
from tasklib.processing.vision.detector import DETECTOR_DEFAULTS, DETECTOR_OPTIONS, Detector
from tasklib.results import DetectedObject, DetectionResult
from tasklib.tasks.pipeline import Part, Pipeline


class ObjectDetector(Pipeline[DetectionResult]):
    INPUTS = {"image": "picture"}
    LOAD_OPTIONS = DETECTOR_OPTIONS
    DEFAULTS = DETECTOR_DEFAULTS

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        self._detector = Detector(self.main, self.recipe)

    async def prepare(self) -> None:
        self.recipe = await self._detector.prepare()

    def sampling(self, picture: Size) -> Sampling:
        return self._detector.feed.sampling(picture)

    async def predict(self, image: object, **choice: Any) -> DetectionResult:
        async with opened_picture(image) as picture:
            inputs, placement = self._detector.feed.read(picture)
        outputs = await self.main.run(inputs, wanted=self.recipe.boxes.output_order)
        objects = self._detector.choose(outputs, placement, **choice)
        return DetectionResult([DetectedObject(found.class_name, found.score, found.box) for found in objects])


PIPELINE = ObjectDetector
