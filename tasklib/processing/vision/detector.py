"""From a detector's input to the few objects that it finds, in the picture's own pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.recipe import BoxRecipe, Recipe
from tasklib.core.tensors import Array
from tasklib.processing.activation import check_numbers
from tasklib.processing.labels import fit_labels
from tasklib.processing.network import Network, wrong_task_error
from tasklib.processing.scores import CHOICE_DEFAULTS, best_first, calibrate, permitted
from tasklib.processing.vision import box_outputs, boxes, yolo
from tasklib.processing.vision.feed import PICTURE_OPTIONS, PictureFeed
from tasklib.processing.vision.pixels import picture_input
from tasklib.processing.vision.placement import Placement
from tasklib.results import BoundingBox

DETECTOR_OPTIONS = ("labels", *PICTURE_OPTIONS, "activation", "box_format")
"""The options of `load` that a task with a detector takes."""
DETECTOR_DEFAULTS: dict[str, Any] = CHOICE_DEFAULTS | {"iou_threshold": 0.5}
"""The options of `Detector.choose`, with their defaults."""


@dataclass(frozen=True)
class Found:
    class_name: str
    index: int
    score: float
    box: BoundingBox
    extras: Array | None
    placement: Placement
    """That of the picture, or of the tile in which it was found."""
    outputs: Sequence[Array]
    """All that the model gave there."""


class View(NamedTuple):
    """A picture or a tile, as the model is shown it."""

    inputs: list[Array]
    placement: Placement


class Detector:
    def __init__(self, network: Network, recipe: Recipe) -> None:
        self._network = network
        self._signature = signature = network.signature
        self._shapes = [output.shape or () for output in signature.outputs]
        self._frame = picture_input(signature, recipe.picture).fixed_size or recipe.picture.size
        recognised = boxes.recognise(self._shapes, self._frame)
        box_format = recipe.boxes.box_format or recognised
        if box_format is None:
            needs = "boxes and their scores as its outputs, in a known layout or one that `box_format` names"
            raise wrong_task_error(signature, needs)
        self.recipe = boxes.implied_recipe(box_format) | recipe
        self._is_named = recipe.boxes.box_format is not None
        if (box_format, recognised) == ("ultralytics", "ssd"):  # It has TensorFlow's suppression in its graph.
            self.recipe |= Recipe(boxes=BoxRecipe(box_format="yolov5-nms"))
        self.feed = PictureFeed(network, self.recipe, also_required=("labels",))

    async def prepare(self) -> Recipe:
        """Decide which output is which, and return the recipe with a label for each class."""
        recipe, probe = self.recipe, self.feed.probe
        if recipe.boxes.box_format == "ultralytics":
            assert self._frame
            channels_first = self.feed.input.channels_first
            recipe |= Recipe(boxes=await yolo.arrange(recipe, self._shapes, self._frame, channels_first, probe))
        else:
            recipe = await box_outputs.arrange(recipe, self._signature.outputs, probe, is_named=self._is_named)
        self.recipe = replace(recipe, labels=fit_labels(recipe.labels or (), recipe.boxes.class_count))
        return self.recipe

    async def find(self, view: View, **choice: Any) -> list[Found]:
        outputs = await self._network.run(view.inputs, wanted=self.recipe.boxes.output_order)
        return self.choose(outputs, view.placement, **choice)

    def choose(
        self,
        outputs: Sequence[Array],
        placement: Placement,
        *,
        max_results: int | None,
        score_threshold: float,
        allowlist: Sequence[str] | None,
        denylist: Sequence[str] | None,
        iou_threshold: float,
    ) -> list[Found]:
        """Read the outputs that the recipe's `output_order` names, and return the objects, best first."""
        labels = self.recipe.labels or ()
        allowed = permitted(labels, allowlist, denylist)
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
        extras = [None] * len(chosen) if found.extras is None else found.extras[chosen]
        rows = zip(found.classes[chosen].tolist(), scores[chosen].tolist(), corners.tolist(), extras, strict=True)
        return [
            Found(
                labels[index],
                index,
                score,
                BoundingBox(left, top, right - left, bottom - top),
                extra,
                placement,
                outputs,
            )
            for index, score, (left, top, right, bottom), extra in rows
        ]

    def points_of(self, found: Found) -> tuple[Array, Array | None]:
        """Return an object's keypoints in the picture, with a z of 0, and their scores if the model gives those."""
        assert found.extras is not None
        assert self.recipe.boxes.point_shape
        numbers = check_numbers(found.extras).reshape(self.recipe.boxes.point_shape)
        points = np.zeros((len(numbers), 3), np.float32)
        placement = found.placement
        points[:, :2] = placement.points_in_picture(boxes.in_pixels(numbers[:, :2], np.array(placement.frame)))
        return points, numbers[:, 2] if numbers.shape[1] > 2 else None
