"""The ways in which detectors write their boxes, each read into one form, and non-maximum suppression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.geometry import Size
from tasklib.core.recipe import BoxFormat, BoxLayout, BoxRecipe, PictureRecipe, Recipe
from tasklib.core.tensors import Array, Shape
from tasklib.processing.activation import are_probabilities, check_numbers, sigmoid, softmax
from tasklib.processing.labels import mismatch
from tasklib.processing.vision import yolo
from tasklib.processing.vision.box_outputs import wrong_format

_CLASS_TOLERANCE = 0.25
_LARGEST_FRACTION = 4
"""A box can reach beyond the input."""


@dataclass(frozen=True)
class Candidates:
    corners: Array
    """A row of left, top, right and bottom for each, in the pixels of the model's input."""
    classes: Array
    scores: Array
    extras: Array | None = None
    """A row for each of what else the model says of it: the weights of its mask, or its keypoints."""


def recognise(shapes: Sequence[Shape], frame: Size | None) -> BoxFormat | None:
    """The format that outputs of these shapes are in, where they leave no doubt."""
    if sorted(map(len, shapes)) in ([1, 2, 2, 3], [0, 0, 0, 0]):  # TFJS's graphs often leave their shapes out.
        return "ssd"
    rows = [shape for shape in shapes if len(shape) == 3]
    if len(rows) == 1 and frame:
        if len(shapes) == 1 and rows[0][1] == len(_grid(frame)):
            return "yolox"
        if yolo.raw_format(rows[0], frame):
            return "ultralytics"
    return None


def implied_recipe(box_format: BoxFormat) -> Recipe:
    """How the tools that write a format also feed their models."""
    if box_format in ("ssd", "yolov5-nms"):
        return Recipe(boxes=BoxRecipe(box_format=box_format))
    if box_format in ("detr", "sigmoid-detr"):
        return Recipe(boxes=BoxRecipe(box_format=box_format), defaults={"score_threshold": 0.5})
    # Raw outputs are thousands of boxes, nearly all of them noise.
    raw = Recipe(boxes=BoxRecipe(box_format=box_format), defaults={"score_threshold": 0.3, "iou_threshold": 0.45})
    if box_format == "yolox":
        return raw | Recipe(
            picture=PictureRecipe(mean=(0,), std=(1,), channels="bgr", resize="letterbox-corner", padding=114)
        )
    if box_format == "ultralytics":
        return raw | Recipe(picture=PictureRecipe(mean=(0,), std=(255,), resize="letterbox", padding=114))
    return raw


def decode(outputs: Sequence[Array], recipe: Recipe, frame: Size) -> Candidates:
    """Read the outputs that the recipe's `output_order` names, in that order."""
    assert recipe.boxes.box_format
    try:
        found = _DECODERS[recipe.boxes.box_format](outputs, recipe, np.array(frame * 2, np.float32))
    except (ValueError, IndexError) as error:
        raise wrong_format([output.shape for output in outputs], recipe.boxes.box_format) from error
    if not are_probabilities(check_numbers(found.scores)) and not recipe.scores.calibration:
        advice = "" if recipe.boxes.box_format in FINISHED else ', or `activation` "sigmoid" if its scores are logits'
        raise ModelError(
            f"read as {recipe.boxes.box_format!r}, it scores outside 0..1. Pass another `box_format`{advice}."
        )
    return found


def _ssd(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    """Finished boxes from suppression in the graph, with their classes, their scores and their count."""
    boxes, classes, scores, counts = outputs
    count = int(check_numbers(counts).item())
    if (check_numbers(classes[0, :count]) % 1).any() or classes[0, :count].min(initial=0) < 0:
        raise ValueError("a class must be a whole number from 0")
    layout = recipe.boxes.box_layout or BoxLayout()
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
    anchors = recipe.boxes.anchors
    assert anchors
    offsets, scores = (output[0] for output in outputs)
    if len(offsets) != len(anchors.boxes):
        raise ModelError(f"it gives {len(offsets)} boxes for {len(anchors.boxes)} anchors.")
    point_count, _ = recipe.boxes.point_shape or (0, 2)
    scale = np.array(anchors.scale, np.float32)
    points = offsets[:, 4 : 4 + 2 * point_count].reshape(len(offsets), point_count, 2) / scale[:2]
    offsets = offsets[:, anchors.order] / scale
    centres, sizes = anchors.boxes[:, :2], anchors.boxes[:, 2:]
    scaled = np.exp(np.minimum(offsets[:, 2:], 20)) if anchors.log_sizes else offsets[:, 2:]
    found = _best_class(_around(centres + offsets[:, :2] * sizes, scaled * sizes) * frame, scores, recipe)
    return replace(found, extras=(centres[:, np.newaxis] + points * sizes[:, np.newaxis]) * frame[:2])


def _corners(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    """Finished boxes and a score for each class, before suppression: TensorFlow.js's COCO-SSD."""
    boxes, scores = outputs
    return _best_class(boxes.reshape(-1, 4)[:, BoxLayout().order] * frame, scores[0], recipe)


def _yolox(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    """For each cell: an offset, a log size, how likely an object is, and a score for each class."""
    rows, grid = outputs[0][0], _grid((int(frame[0]), int(frame[1])))
    cells, strides = grid[:, :2], grid[:, 2:]
    corners = _around((cells + rows[:, :2]) * strides, np.exp(np.minimum(rows[:, 2:4], 20)) * strides)
    found = _best_class(corners, rows[:, 5:], recipe)
    return replace(found, scores=found.scores * rows[:, 4])


def _ultralytics(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    rows = outputs[0][0].T
    scores, extras = np.split(rows[:, 4:], [recipe.boxes.class_count or 0], axis=1)
    corners = in_pixels(_around(rows[:, :2], rows[:, 2:4]), frame)
    return replace(_best_class(corners, scores, recipe), extras=extras)


def _yolov5(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    rows = outputs[0][0]
    scores, extras = np.split(rows[:, 5:], [recipe.boxes.class_count or 0], axis=1)
    found = _best_class(in_pixels(_around(rows[:, :2], rows[:, 2:4]), frame), scores, recipe)
    return replace(found, scores=found.scores * rows[:, 4], extras=extras)


def _end_to_end(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    rows = outputs[0][0]
    rows = rows[rows[:, 4] != 0]  # Suppression in the graph fills its output up with zeros.
    classes = np.rint(check_numbers(rows[:, 5]))  # Quantisation leaves them a little off.
    if np.abs(classes - rows[:, 5]).max(initial=0) > _CLASS_TOLERANCE or classes.min(initial=0) < 0:
        raise ValueError("a class must be a whole number from 0")
    return Candidates(in_pixels(rows[:, :4], frame), classes.astype(int), rows[:, 4], rows[:, 6:])


def in_pixels(corners: Array, frame: Array) -> Array:
    """Some of Ultralytics' exports give fractions of the input, and none says so. Their range tells.

    This cannot be settled at load, because a graph with suppression finds nothing in a made-up picture.
    """
    return corners * frame if corners.max(initial=0) <= _LARGEST_FRACTION else corners


def _detr(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    """For each query: logits, of which the last is "nothing", and a centre and size as fractions of the input."""
    boxes, logits = (output[0] for output in outputs)
    return _best_class(_around(boxes[:, :2], boxes[:, 2:]) * frame, softmax(logits)[:, :-1], recipe)


def _sigmoid_detr(outputs: Sequence[Array], recipe: Recipe, frame: Array) -> Candidates:
    """The same with a logit for each class by itself, and none for "nothing": RT-DETR and its kin."""
    boxes, logits = (output[0] for output in outputs)
    return _best_class(_around(boxes[:, :2], boxes[:, 2:]) * frame, sigmoid(logits), recipe)


@lru_cache(maxsize=8)
def _grid(frame: Size) -> Array:
    """A row of x, y and stride for each cell of a YOLO's three grids."""
    width, height = frame
    levels = []
    for stride in (8, 16, 32):
        rows, columns = np.indices((height // stride, width // stride)).reshape(2, -1)
        levels.append(np.column_stack([columns, rows, np.full(len(rows), stride)]))
    return np.concatenate(levels).astype(np.float32)


def _around(centres: Array, sizes: Array) -> Array:
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def _best_class(corners: Array, class_scores: Array, recipe: Recipe) -> Candidates:
    if class_scores.shape[1] != len(recipe.labels or ()):
        raise mismatch(class_scores.shape[1], recipe.labels or ())
    classes = class_scores.argmax(axis=1)
    scores = class_scores[np.arange(len(classes)), classes]
    return Candidates(corners, classes, sigmoid(scores) if recipe.scores.activation == "sigmoid" else scores)


_DECODERS: dict[BoxFormat, Callable[[Sequence[Array], Recipe, Array], Candidates]] = {
    "ssd": _ssd,
    "yolov5-nms": _ssd,
    "anchors": _anchors,
    "corners": _corners,
    "yolox": _yolox,
    "ultralytics": _ultralytics,
    "yolov5": _yolov5,
    "end-to-end": _end_to_end,
    "detr": _detr,
    "sigmoid-detr": _sigmoid_detr,
}

FINISHED = ("ssd", "yolov5-nms", "end-to-end", "detr", "sigmoid-detr")
"""The formats whose boxes need no suppression."""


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
        union = areas[best] + areas[rest] - shared
        is_suppressed = (groups[rest] == groups[best]) & (shared > iou_threshold * union)
        rest = rest[~is_suppressed]
    return np.array(kept, int)
