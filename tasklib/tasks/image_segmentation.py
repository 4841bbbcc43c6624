"""Image segmentation: what does each pixel belong to?"""

from functools import cache

import numpy as np

from tasklib.recipe import Recipe
from tasklib.results import Color, SegmentationResult
from tasklib.tasks.pictures import PicturePipeline, Placement
from tasklib.tasks.scores import activate, check_class_count
from tasklib.tensors import Array


class ImageSegmenter(PicturePipeline[SegmentationResult]):
    DEFAULTS = {}  # noqa: RUF012

    def adopt(self, recipe: Recipe) -> Recipe:
        output = self.engine.signature.outputs[0]
        if output.shape is not None:
            if len(output.shape) != 4 or 1 in output.shape[2:3]:
                raise self.misfit("a class or its scores for each pixel as its output")
            if recipe.labels:
                check_class_count(output.shape[1 if self.channels_first else 3], recipe)
        return recipe

    async def predict(self, image: object) -> SegmentationResult:
        outputs, placement = await self.look(image)
        labels = self.labels
        mask = _without_bars(self._classes(outputs[0][0]), placement)
        mask = mask.astype(np.uint8 if len(labels) <= 256 else np.uint16)
        colors = _palette(len(labels))
        rgba = np.array([(color.r, color.g, color.b, 255) for color in colors], np.uint8)
        height, width = mask.shape
        # A pixel as one 32-bit number is a quarter of the work.
        painted = rgba.view(np.uint32).take(mask).view(np.uint8).reshape(height, width, 4)
        return SegmentationResult(width, height, dict(zip(labels, colors, strict=True)), painted, mask, list(labels))

    def _classes(self, output: Array) -> Array:
        scores = np.moveaxis(output, 0, -1) if self.channels_first else output
        check_class_count(scores.shape[-1], self.recipe)
        if scores.shape[-1] == 1:
            return activate(scores, self.recipe)[..., 0] > 0.5
        return np.asarray(scores.argmax(axis=-1))


def _without_bars(grid: Array, placement: Placement) -> Array:
    scale = np.divide(grid.shape[1::-1], placement.frame)
    left, top = np.rint(placement.offset * scale).astype(int)
    width, height = np.maximum(np.rint(placement.size * scale), 1).astype(int)
    return grid[top : top + height, left : left + width]


@cache
def _palette(count: int) -> tuple[Color, ...]:
    """Pascal VOC's colours: an index's bits are dealt to red, green and blue, from their top bits down."""

    def level(bits: int) -> int:
        return sum((bits >> 3 * place & 1) << (7 - place) for place in range(8))

    return tuple(Color(level(index), level(index >> 1), level(index >> 2)) for index in range(count))


PIPELINE = ImageSegmenter
