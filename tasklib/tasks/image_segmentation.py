"""Image segmentation: what does each pixel belong to?"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from tasklib.errors import InputError, ModelError
from tasklib.recipe import Recipe
from tasklib.results import Color, SegmentationResult
from tasklib.tasks.pictures import PicturePipeline, Placement
from tasklib.tasks.scores import activate, check_class_count
from tasklib.tensors import Array


class ImageSegmenter(PicturePipeline[SegmentationResult]):
    DEFAULTS = {"legend": "all", "colormap": None, "labels": None}  # noqa: RUF012

    def adopt(self, recipe: Recipe) -> Recipe:
        output = self.engine.signature.outputs[0]
        self._gives_classes = "INT" in output.datatype and output.quantization is None
        if output.shape is not None:
            if len(output.shape) not in ((3, 4) if self._gives_classes else (4,)) or output.shape[2] == 1:
                raise self.misfit("a class or its scores for each pixel as its output")
            if recipe.labels and not self._gives_classes:
                check_class_count(output.shape[1 if self.channels_first else 3], recipe)
        return recipe

    async def predict(
        self,
        image: object,
        *,
        legend: str,
        colormap: Sequence[tuple[int, int, int]] | None,
        labels: Sequence[str] | None,
    ) -> SegmentationResult:
        labels = labels or self.labels
        colors = [Color(*color) for color in colormap] if colormap else _palette(len(labels))
        if len(colors) < len(labels):
            raise InputError(f"`colormap` has {len(colors)} colours for {len(labels)} labels.")
        outputs, placement = await self.look(image)
        mask = _without_bars(self._classes(outputs[0][0]), placement)
        if not 0 <= mask.min() <= mask.max() < len(labels):
            raise ModelError(f"it found class {mask.max()}, but has {len(labels)} labels. Pass `labels` that match.")
        mask = mask.astype(np.uint8 if len(labels) <= 256 else np.uint16)

        rgba = np.array([(color.r, color.g, color.b, 255) for color in colors], np.uint8)
        height, width = mask.shape
        # A pixel as one 32-bit number is a quarter of the work.
        painted = rgba.view(np.uint32).take(mask).view(np.uint8).reshape(height, width, 4)
        shown = range(len(labels)) if legend == "all" else np.flatnonzero(np.bincount(mask.ravel())).tolist()
        return SegmentationResult(width, height, {labels[i]: colors[i] for i in shown}, painted, mask, list(labels))

    def _classes(self, output: Array) -> Array:
        if output.ndim == 2:
            return output
        scores = np.moveaxis(output, 0, -1) if self.channels_first else output
        if self._gives_classes and scores.shape[-1] == 1:
            return scores[..., 0]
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
