"""Which of a detector's outputs is which, and how many classes it has. It is decided once, at load."""

import re
from collections.abc import Callable, Sequence

from tasklib.core.errors import ModelError, listed
from tasklib.core.recipe import BoxFormat, BoxLayout, BoxRecipe, Recipe
from tasklib.core.tensors import Shape, TensorSpec, format_shape
from tasklib.processing.activation import are_probabilities
from tasklib.processing.network import Probe

_TF1_RANKS, _TF2_RANKS = [3, 2, 2, 1], [2, 3, 1, 2]
_YOLOV5_ORDER = (0, 2, 1, 3)
_OTHER_COLUMNS: dict[BoxFormat, int] = {"yolox": 5, "detr": 1}
"""How many numbers stand beside the scores of the classes."""


async def arrange(recipe: Recipe, outputs: Sequence[TensorSpec], probe: Probe, *, is_named: bool) -> Recipe:
    """Return the recipe with its `output_order`, and its `class_count` where the outputs show that.

    `is_named` says that `box_format` was given, and was not told from the shapes.
    """
    assert recipe.boxes.box_format
    if recipe.boxes.box_format == "ssd" and recipe.boxes.output_order:
        return recipe
    shapes = [output.shape or () for output in outputs]
    if not all(shapes):
        shapes = [output.shape for output in await anext(probe())]

    if recipe.boxes.box_format in ("ssd", "yolov5-nms"):
        if sorted(map(len, shapes[:4])) != [1, 2, 2, 3]:
            raise wrong_format(shapes, recipe.boxes.box_format)
        return recipe | await _arrange_finished(recipe.boxes.box_format if is_named else None, outputs, shapes, probe)
    if recipe.boxes.box_format == "yolox":
        order: tuple[int, ...] = (0,)
    elif len(shapes) < 2:
        raise wrong_format(shapes, recipe.boxes.box_format)
    else:
        order = await _boxes_then_scores(recipe.boxes.box_format, outputs, shapes, probe)

    scores = shapes[order[-1]]
    if len(scores) != 3:
        raise wrong_format(shapes, recipe.boxes.box_format)
    count = scores[2] - _OTHER_COLUMNS.get(recipe.boxes.box_format, 0)
    return recipe | Recipe(boxes=BoxRecipe(output_order=order, class_count=count if count > 0 else None))


def wrong_format(shapes: Sequence[Shape], box_format: BoxFormat) -> ModelError:
    return ModelError(f"its outputs {listed(map(format_shape, shapes))} are not in the `box_format` {box_format!r}.")


async def _arrange_finished(
    named: BoxFormat | None, outputs: Sequence[TensorSpec], shapes: Sequence[Shape], probe: Probe
) -> Recipe:
    """Of the four outputs of suppression in the graph, classes and scores have one shape, and no fixed order."""
    ranks = [len(shape) for shape in shapes[:4]]
    pair = [index for index, rank in enumerate(ranks) if rank == 2]
    classes = _classes_by_description(outputs, pair)
    if classes is None:
        classes = await _classes_by_value(pair, probe)
    if classes is None and (named == "yolov5-nms" or ranks == _TF2_RANKS):
        classes = pair[1]
    if classes is None and named == "ssd" and ranks == _TF1_RANKS:
        classes = pair[0]
    if classes is None:
        raise ModelError(
            "the model does not say which of its outputs holds the classes, and which the scores. Pass `box_format` "
            'to load: "ssd" for boxes, classes, scores and count, or "yolov5-nms" for boxes, scores, classes and count.'
        )

    [scores] = [index for index in pair if index != classes]
    order = (ranks.index(3), classes, scores, ranks.index(1))
    # TensorFlow's detectors put y before x, and YOLOv5's x before y.
    is_tensorflows = any(output.name.startswith("detection_") for output in outputs)
    if named == "yolov5-nms" or (named is None and order == _YOLOV5_ORDER and not is_tensorflows):
        return Recipe(boxes=BoxRecipe(output_order=order, box_layout=BoxLayout(order=(0, 1, 2, 3))))
    return Recipe(boxes=BoxRecipe(output_order=order))


def _classes_by_description(outputs: Sequence[TensorSpec], pair: Sequence[int]) -> int | None:
    for index, other in (pair, reversed(pair)):
        output = outputs[index]
        holds_integers = "INT" in output.datatype and output.quantization is None
        is_called_classes = _is_called("class|categor|label", output) and not _is_called("score|conf", output)
        if holds_integers or is_called_classes or _is_called("score|conf", outputs[other]):
            return index
    return None


async def _classes_by_value(pair: Sequence[int], probe: Probe) -> int | None:
    """A class is a whole number, and a score is at most 1."""
    async for outputs in probe():
        for index, other in (pair, reversed(pair)):
            if (outputs[other] % 1 > 0).any() or (outputs[index] >= 2).any():
                return index
    return None


async def _boxes_then_scores(
    box_format: BoxFormat, outputs: Sequence[TensorSpec], shapes: Sequence[Shape], probe: Probe
) -> tuple[int, int]:
    """The first of these that tells: their names, their shapes, and their values or the format's custom."""
    boxes = [index for index, output in enumerate(outputs) if _is_called("box", output)]
    scores = [index for index, output in enumerate(outputs) if _is_called("logit|score", output)]
    if len(boxes) == len(scores) == 1 and boxes != scores:
        return boxes[0], scores[0]

    # BlazeFace has its keypoints after the four numbers of a box.
    signs: list[Callable[[Shape], bool]] = [lambda it: len(it) == 4, lambda it: it[-1] == 4, lambda it: it[-1] >= 4]
    for is_boxes in signs:
        if is_boxes(shapes[0]) != is_boxes(shapes[1]):
            return (0, 1) if is_boxes(shapes[0]) else (1, 0)
    if box_format in ("detr", "sigmoid-detr"):
        # With three classes, its logits have the shape of its boxes, but not their range.
        first, second, *_ = map(are_probabilities, await anext(probe()))
        return (0, 1) if first and not second else (1, 0)
    return (0, 1) if box_format == "anchors" else (1, 0)


def _is_called(pattern: str, output: TensorSpec) -> bool:
    return re.search(pattern, output.name, re.IGNORECASE) is not None
