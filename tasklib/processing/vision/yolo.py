"""Which of the Ultralytics family's layouts a model's outputs are in. It is decided once, at load.

| Format | One box is | Its numbers |
| "ultralytics" | A column | Centre and size, and a score for each class |
| "yolov5" | A row | Centre and size, how likely an object is, and a score for each class |
| "end-to-end" | A row, after suppression | Corners, a score and a class |

After those come the weights of a -seg model's masks, or a -pose model's keypoints.
"""

import math
from collections.abc import Sequence

import numpy as np

from tasklib.core.geometry import Size
from tasklib.core.recipe import BoxFormat, BoxRecipe, Recipe
from tasklib.core.tensors import Array, Shape
from tasklib.processing.network import Probe
from tasklib.processing.vision.box_outputs import wrong_format

_STRIDES = ((8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32))
"""Those of the usual models' grids, of -p6 and of -p2."""
_YOLOV5_BOXES_IN_A_CELL = 3
_LEADING_NUMBERS: dict[BoxFormat, int] = {"ultralytics": 4, "yolov5": 5}
_END_TO_END_NUMBERS = 6


def raw_format(shape: Shape, frame: Size) -> BoxFormat | None:
    """Return the format in which an output of three axes has boxes for every cell of a YOLO's grids."""
    width, height = frame
    cell_counts = [sum((width // stride) * (height // stride) for stride in strides) for strides in _STRIDES]
    if shape[2] in cell_counts:
        return "ultralytics"
    return "yolov5" if shape[1] / _YOLOV5_BOXES_IN_A_CELL in cell_counts else None


async def arrange(
    recipe: Recipe, shapes: Sequence[Shape], frame: Size, channels_first: bool, probe: Probe
) -> BoxRecipe:
    """Return the format, the order of the outputs (boxes, then any masks) and the number of classes."""
    if not all(shape and -1 not in shape[1:] for shape in shapes):
        shapes = [output.shape for output in await anext(probe())]
    ranks = [len(shape) for shape in shapes]
    if 3 not in ranks:
        raise wrong_format(shapes, "ultralytics")
    order: tuple[int, ...] = (ranks.index(3), ranks.index(4)) if ranks.count(4) == 1 else (ranks.index(3),)
    shape = shapes[order[0]]
    extra = shapes[order[1]][1 if channels_first else 3] if order[1:] else math.prod(recipe.boxes.point_shape or [0])

    box_format = raw_format(shape, frame)
    if box_format is None and shape[2] == _END_TO_END_NUMBERS + extra:
        return BoxRecipe(box_format="end-to-end", output_order=order)
    if box_format is None and shape[1] > shape[2]:
        raise wrong_format(shapes, "ultralytics")
    box_format = box_format or "ultralytics"
    count = shape[2 if box_format == "yolov5" else 1] - _LEADING_NUMBERS[box_format] - extra
    found = BoxRecipe(box_format=box_format, output_order=order, class_count=count)
    if box_format == "ultralytics" and not extra and count > len(recipe.labels or ()):
        return found | _keypoints_by_value((await anext(probe()))[order[0]][0])
    if count < 1:
        raise wrong_format(shapes, box_format)
    return found


def _keypoints_by_value(numbers: Array) -> BoxRecipe:
    """Find the keypoints of a -pose model with no metadata. Unlike scores, they move with the box's centre."""
    x, y, _, _, *rest = numbers

    def follows(values: Array, centres: Array) -> bool:
        return bool(np.abs(values - centres).mean() < centres.mean() / 3)

    starts = [index for index in range(1, len(rest) - 1) if follows(rest[index], x) and follows(rest[index + 1], y)]
    if len(starts) < 2:
        return BoxRecipe()
    class_count, numbers_in_point = starts[0], starts[1] - starts[0]
    point_count, left_over = divmod(len(rest) - class_count, numbers_in_point)
    if left_over or numbers_in_point > 3:
        return BoxRecipe()
    return BoxRecipe(class_count=class_count, point_shape=(point_count, numbers_in_point))
