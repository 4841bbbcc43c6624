"""Instance segmentation: what is where in this picture, and which pixels belong to each object?"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import numpy as np

from tasklib.errors import InputError
from tasklib.geometry import MAX_PIXELS, Sampling, Size
from tasklib.host.pictures import opened_picture
from tasklib.processing.activation import check_numbers
from tasklib.processing.network import wrong_task_error
from tasklib.processing.vision.detector import DETECTOR_DEFAULTS, DETECTOR_OPTIONS, Detector
from tasklib.processing.vision.placement import Placement
from tasklib.processing.vision.resampling import LINEAR, sample
from tasklib.processing.vision.tracking import with_track_ids
from tasklib.results import BoundingBox, InstanceSegmentationResult, Mask, PictureSize, SegmentedObject
from tasklib.tasks.pipeline import Part, Pipeline
from tasklib.tensors import Array

_NEEDS = "boxes, and the patterns that their masks are mixed from, as a YOLO -seg model gives them"
_MOST_MASK_PIXELS = 5 * MAX_PIXELS


class InstanceSegmenter(Pipeline[InstanceSegmentationResult]):
    INPUTS = {"image": "picture"}
    LOAD_OPTIONS = DETECTOR_OPTIONS
    DEFAULTS = DETECTOR_DEFAULTS

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        if len(self.main.signature.outputs) < 2:
            raise wrong_task_error(self.main.signature, _NEEDS)
        self._detector = Detector(self.main, self.recipe)
        if self._detector.recipe.boxes.box_format != "ultralytics":
            raise wrong_task_error(self.main.signature, _NEEDS)

    async def prepare(self) -> None:
        self.recipe = await self._detector.prepare()
        if len(self.recipe.boxes.output_order or ()) != 2:
            raise wrong_task_error(self.main.signature, _NEEDS)

    def start_stream(self) -> Callable[..., Awaitable[InstanceSegmentationResult]]:
        return with_track_ids(self.predict)

    def sampling(self, picture: Size) -> Sampling:
        return self._detector.feed.sampling(picture)

    async def predict(self, image: object, **choice: Any) -> InstanceSegmentationResult:
        feed = self._detector.feed
        async with opened_picture(image) as picture:
            inputs, placement = feed.read(picture)
        outputs = await self.main.run(inputs, wanted=self.recipe.boxes.output_order)
        objects = self._detector.choose(outputs, placement, **choice)
        if sum(found.box.width * found.box.height for found in objects) > _MOST_MASK_PIXELS:
            raise InputError(f"The masks would have over {_MOST_MASK_PIXELS:,} pixels. Pass `max_results`.")

        patterns = feed.input.channels_last(outputs[1])
        segmented = []
        for found in objects:
            assert found.extras is not None
            mask = _mask(check_numbers(patterns @ found.extras), found.box, placement)
            segmented.append(SegmentedObject(found.class_name, found.score, found.box, mask, class_index=found.index))
        return InstanceSegmentationResult(segmented, picture_size=PictureSize(*placement.picture))


def _mask(logits: Array, box: BoundingBox, placement: Placement) -> Mask:
    """Read a grid that covers the model's frame at each of the picture's pixels in the box."""
    places = []
    for axis, (start, length) in enumerate([(box.origin_x, box.width), (box.origin_y, box.height)]):
        first = round(start)
        centres = np.arange(first, max(round(start + length), first + 1)) + 0.5
        places.append(placement.in_frame(centres, axis) * logits.shape[1 - axis] / placement.frame[axis])
    columns, rows = places
    return Mask(len(columns), len(rows), (sample(logits, rows, columns, LINEAR) > 0).astype(np.uint8))


PIPELINE = InstanceSegmenter
