"""Object detection: what is where in this picture?"""

from collections.abc import Mapping, Sequence

import numpy as np

from tasklib.errors import ModelError
from tasklib.geometry import Sampling, Size
from tasklib.host.pictures import opened_picture
from tasklib.processing.activation import check_numbers
from tasklib.processing.labels import fit_labels
from tasklib.processing.network import wrong_task_error
from tasklib.processing.scores import CHOICE_DEFAULTS, best_first, calibrate, permitted
from tasklib.processing.vision import boxes
from tasklib.processing.vision.box_outputs import arrange
from tasklib.processing.vision.feed import PICTURE_OPTIONS, PictureFeed
from tasklib.processing.vision.pixels import picture_input
from tasklib.recipe import Recipe
from tasklib.results import BoundingBox, DetectedObject, DetectionResult
from tasklib.tasks.pipeline import Part, Pipeline


class ObjectDetector(Pipeline[DetectionResult]):
    INPUTS = {"image": "picture"}
    LOAD_OPTIONS = ("labels", *PICTURE_OPTIONS, "activation", "box_format")
    DEFAULTS = CHOICE_DEFAULTS | {"iou_threshold": 0.5}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        signature = self.main.signature
        frame = picture_input(signature, self.recipe.picture).fixed_size or self.recipe.picture.size
        shapes = [output.shape or () for output in signature.outputs]
        box_format = self.recipe.boxes.box_format or boxes.recognise(shapes, frame)
        if box_format is None:
            needs = "boxes and their scores as its outputs, in a known layout or one that `box_format` names"
            raise wrong_task_error(signature, needs)
        self.recipe = boxes.implied_recipe(box_format) | self.recipe
        self._feed = PictureFeed(self.main, self.recipe, also_required=("labels",))

    async def prepare(self) -> None:
        is_named = self.main.recipe.boxes.box_format is not None
        recipe = await arrange(self.recipe, self.main.signature.outputs, self._feed.probe, is_named=is_named)
        self.recipe = recipe | Recipe(labels=fit_labels(self.labels, recipe.boxes.class_count))

    def sampling(self, picture: Size) -> Sampling:
        return self._feed.sampling(picture)

    async def predict(
        self,
        image: object,
        *,
        max_results: int | None,
        score_threshold: float,
        allowlist: Sequence[str] | None,
        denylist: Sequence[str] | None,
        iou_threshold: float,
    ) -> DetectionResult:
        labels = self.labels
        allowed = permitted(labels, allowlist, denylist)
        async with opened_picture(image) as picture:
            inputs, placement = self._feed.read(picture)
        outputs = await self.main.run(inputs, wanted=self.recipe.boxes.output_order)
        found = boxes.decode(outputs, self.recipe, placement.frame)
        highest = found.classes.max(initial=0)
        if highest >= len(labels):
            raise ModelError(f"it found class {highest}, but has {len(labels)} labels. Pass `labels` that match.")

        scores = calibrate(found.scores, found.classes, self.recipe.scores.calibration)
        chosen = best_first(scores, allowed[found.classes] & (scores >= score_threshold))
        if self.recipe.boxes.box_format not in boxes.FINISHED:
            groups = np.zeros(len(chosen)) if self.recipe.boxes.suppress_across_classes else found.classes[chosen]
            chosen = chosen[boxes.suppress(found.corners[chosen], groups, iou_threshold, max_results)]
        chosen = chosen[:max_results]

        corners = placement.to_picture(check_numbers(found.corners[chosen]))
        rows = zip(found.classes[chosen].tolist(), scores[chosen].tolist(), corners.tolist(), strict=True)
        objects = [
            DetectedObject(labels[index], score, BoundingBox(left, top, right - left, bottom - top))
            for index, score, (left, top, right, bottom) in rows
        ]
        return DetectionResult(objects)


PIPELINE = ObjectDetector
