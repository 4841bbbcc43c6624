"""Instance segmentation: what is where in this picture, and which pixels belong to each object?"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.geometry import MAX_PIXELS, Moment, Sampling, Size
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.activation import check_numbers
from tasklib.processing.network import wrong_task_error
from tasklib.processing.scores import permitted
from tasklib.processing.vision.blazepose import BlazePose
from tasklib.processing.vision.crop_masks import covered_by
from tasklib.processing.vision.detector import DETECTOR_DEFAULTS, DETECTOR_OPTIONS, Detector, View
from tasklib.processing.vision.placement import Placement
from tasklib.processing.vision.resampling import LINEAR, sample
from tasklib.processing.vision.slicing import find_in_tiles
from tasklib.processing.vision.tracking import BoxTracker, remembering
from tasklib.results import BoundingBox, InstanceSegmentationResult, Mask, PictureSize, SegmentedObject
from tasklib.results.boxes import trimmed
from tasklib.results.coco import has_coco_names
from tasklib.tasks.pipeline import Part, Pipeline

_NEEDS = "boxes, and the patterns that their masks are mixed from, as a YOLO -seg model gives them"
_MOST_MASK_PIXELS = 5 * MAX_PIXELS
_OF_BLAZEPOSE = Recipe(labels=("person",), defaults={"score_threshold": 0.5})


class InstanceSegmenter(Pipeline[InstanceSegmentationResult]):
    """It reads a YOLO -seg model, or the two networks of BlazePose, which know only people."""

    INPUTS = {"image": "picture"}
    PARTS: ClassVar[tuple[str, ...]] = ("landmarks", "detector")
    OPTIONAL_PARTS = ("detector",)
    LOAD_OPTIONS = DETECTOR_OPTIONS
    DEFAULTS = DETECTOR_DEFAULTS | {"tiles": False}

    @classmethod
    def for_parts(cls, parts: Mapping[str, Part]) -> "InstanceSegmenter":
        return _BlazePoseSegmenter(parts) if "detector" in parts else _YoloSegmenter({"main": parts["landmarks"]})

    def start_stream(self) -> Callable[..., Awaitable[InstanceSegmentationResult]]:
        return remembering(self.predict, BoxTracker())


class _YoloSegmenter(InstanceSegmenter):
    PARTS = ("main",)

    async def prepare(self) -> None:
        if len(self.main.signature.outputs) < 2:
            raise wrong_task_error(self.main.signature, _NEEDS)
        self._detector = Detector(self.main, self.recipe)
        if self._detector.recipe.boxes.box_format != "ultralytics":
            raise wrong_task_error(self.main.signature, _NEEDS)
        self.recipe = await self._detector.prepare()
        if len(self.recipe.boxes.output_order or ()) != 2:
            raise wrong_task_error(self.main.signature, _NEEDS)
        self._is_coco = has_coco_names(self.labels)

    def sampling(self, picture: Size) -> Sampling:
        return self._detector.feed.sampling(picture)

    async def predict(
        self, image: object, stream: tuple[BoxTracker, Moment] | None = None, *, tiles: bool, **choice: Any
    ) -> InstanceSegmentationResult:
        feed = self._detector.feed
        async with opened_picture(image) as picture:
            whole = inputs, placement = View(*feed.read(picture))
            objects = await find_in_tiles(self._detector, picture, whole, **choice) if tiles else []
        if not tiles:
            objects = await self._detector.find(whole, **choice)
        if sum(found.box.width * found.box.height for found in objects) > _MOST_MASK_PIXELS:
            raise InputError(f"The masks would have over {_MOST_MASK_PIXELS:,} pixels. Pass `max_results`.")

        segmented = []
        for found in objects:
            assert found.extras is not None
            patterns = feed.input.channels_last(found.outputs[1])
            mask = _mask(check_numbers(patterns @ found.extras), found.box, found.placement)
            segmented.append(SegmentedObject(found.class_name, found.score, found.box, mask, class_index=found.index))
        if stream:
            tracker, moment = stream
            segmented = tracker.follow(segmented, tracker.scenes.change_to(feed.picture_in(inputs, placement), moment))
        size = PictureSize(*placement.picture)
        return InstanceSegmentationResult(segmented, picture_size=size, has_coco_classes=self._is_coco)


class _BlazePoseSegmenter(InstanceSegmenter):
    async def prepare(self) -> None:
        self.recipe = _OF_BLAZEPOSE | self.recipe
        self._blazepose = BlazePose(self.main, self.parts["detector"], self.labels)
        self._is_coco = has_coco_names(self.labels)

    async def predict(
        self, image: object, stream: tuple[BoxTracker, Moment] | None = None, **choice: Any
    ) -> InstanceSegmentationResult:
        if choice["tiles"]:
            raise InputError("BlazePose takes no `tiles`. For small objects, load a YOLO -seg model.")
        limits = {name: choice[name] for name in ("max_results", "score_threshold")}
        is_wanted = permitted(self.labels, choice["allowlist"], choice["denylist"]).all()
        async with opened_picture(image) as picture:
            bodies = await self._blazepose.bodies(picture, None, mask=True, smooth=False, **limits) if is_wanted else []
            size = picture.size
            change = stream[0].scenes.change_to_picture(picture, stream[1]) if stream else None
        people = []
        for body in bodies:
            pixels = covered_by([body], size)
            if pixels.any():
                box, inside = trimmed(pixels)
                mask = Mask(inside.shape[1], inside.shape[0], inside.astype(np.uint8))
                people.append(SegmentedObject(self.labels[0], body.found.score, box, mask, class_index=0))
        people = stream[0].follow(people, change) if stream and change else people
        return InstanceSegmentationResult(people, picture_size=PictureSize(*size), has_coco_classes=self._is_coco)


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
