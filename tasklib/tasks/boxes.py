"""The ways in which detectors write their boxes, each read into one form, and non-maximum suppression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tasklib.errors import ModelError
from tasklib.host.interface import Size
from tasklib.recipe import BoxFormat, BoxLayout, Recipe
from tasklib.tasks.scores import sigmoid
from tasklib.tensors import Array, Shape


@dataclass(frozen=True)
class Candidates:
    corners: Array
    """A row of left, top, right and bottom for each, in the pixels of the model's input."""
    classes: Array
    scores: Array


def recognise(shapes: Sequence[Shape]) -> BoxFormat | None:
    """The format that outputs of these shapes are in, where they leave no doubt."""
    if sorted(map(len, shapes)) == [1, 2, 2, 3]:
        return "ssd"
    return None


def decode(outputs: Sequence[Array], recipe: Recipe, frame: Size) -> Candidates:
    assert recipe.box_format
    return _DECODERS[recipe.box_format](outputs, recipe, np.array(frame * 2, np.float32))


def _ssd(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    """Finished boxes from in-graph suppression. TensorFlow 1 puts the boxes first, and 2 the scores."""
    order = recipe.output_order or ((0, 1, 2, 3) if outputs[0].ndim == 3 else (1, 3, 0, 2))
    boxes, classes, scores, counts = (outputs[index] for index in order)
    count = int(counts.item())
    layout = recipe.box_layout or BoxLayout()
    corners = boxes[0, :count][:, layout.order]
    if layout.kind == "centre-size":
        corners = _around(corners[:, :2], corners[:, 2:])
    elif layout.kind == "corner-size":
        corners[:, 2:] += corners[:, :2]
    return Candidates(
        corners if layout.in_pixels else corners * frame, classes[0, :count].astype(int), scores[0, :count]
    )


def _anchors(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    """Offsets from fixed boxes, and a score for each class."""
    anchors = recipe.anchors
    assert anchors
    offsets, scores = (output[0] for output in outputs)
    if scores.shape[1] != len(recipe.labels or ()):
        offsets, scores = scores, offsets
    if len(offsets) != len(anchors.boxes):
        raise ModelError(f"it gives {len(offsets)} boxes for {len(anchors.boxes)} anchors.")
    offsets = offsets[:, anchors.order] / np.array(anchors.scale, np.float32)
    centres, sizes = anchors.boxes[:, :2], anchors.boxes[:, 2:]
    scaled = np.exp(np.minimum(offsets[:, 2:], 20)) if anchors.log_sizes else offsets[:, 2:]
    return _best_class(_around(centres + offsets[:, :2] * sizes, scaled * sizes) * frame, scores, recipe)


def _around(centres: Array, sizes: Array) -> Array:
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def _best_class(corners: Array, class_scores: Array, recipe: Recipe) -> Candidates:
    if (count := class_scores.shape[1]) != (label_count := len(recipe.labels or ())):
        raise ModelError(f"it scores {count} classes, but has {label_count} labels. Pass `labels` that match.")
    classes = class_scores.argmax(axis=1)
    scores = class_scores[np.arange(len(classes)), classes]
    return Candidates(corners, classes, sigmoid(scores) if recipe.activation == "sigmoid" else scores)


_DECODERS: dict[BoxFormat, Callable[[Sequence[Array], Recipe, Array], Candidates]] = {
    "ssd": _ssd,
    "anchors": _anchors,
}


def suppress(corners: Array, groups: Array, iou_threshold: float, limit: int | None) -> Array:
    """Of boxes ordered best first, the indices of those that no better one of their group overlaps too much."""
    areas = (corners[:, 2:] - corners[:, :2]).prod(axis=1)
    kept: list[int] = []
    rest = np.arange(len(corners))
    while rest.size and len(kept) != limit:
        best, rest = rest[0], rest[1:]
        kept.append(best)
        sides = np.minimum(corners[best, 2:], corners[rest, 2:]) - np.maximum(corners[best, :2], corners[rest, :2])
        shared = np.maximum(sides, 0).prod(axis=1)
        rest = rest[(groups[rest] != groups[best]) | (shared <= iou_threshold * (areas[best] + areas[rest] - shared))]
    return np.array(kept, int)
