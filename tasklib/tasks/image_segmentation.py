"""Image segmentation: what does each pixel belong to?"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from tasklib.errors import InputError, ModelError
from tasklib.host.interface import MAX_PIXELS
from tasklib.recipe import Recipe
from tasklib.results import Color, SegmentationResult
from tasklib.tasks.pictures import PicturePipeline, Placement
from tasklib.tasks.resampling import LINEAR, sample
from tasklib.tasks.scores import activate, check_class_count, check_named
from tasklib.tensors import Array

_BAND_VALUES = 1 << 20


class ImageSegmenter(PicturePipeline[SegmentationResult]):
    DEFAULTS = {"legend": "all", "colormap": None, "labels": None, "mask_size": "model", "confidence": False}  # noqa: RUF012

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
        mask_size: str,
        confidence: bool | Sequence[str],
    ) -> SegmentationResult:
        labels = labels or self.labels
        colors = [Color(*color) for color in colormap] if colormap else _palette(len(labels))
        if len(colors) < len(labels):
            raise InputError(f"`colormap` has {len(colors)} colours for {len(labels)} labels.")
        wanted = labels if confidence is True else confidence or ()
        check_named("confidence", wanted, labels)
        outputs, placement = await self.look(image)
        scores, classes = self._read(outputs[0][0])
        mask = _without_bars(classes, placement)
        if not 0 <= mask.min() <= mask.max() < len(labels):
            raise ModelError(f"it found class {mask.max()}, but has {len(labels)} labels. Pass `labels` that match.")
        mask = mask.astype(np.uint8 if len(labels) <= 256 else np.uint16)
        planes = {}
        if mask_size == "input" or wanted:
            view = _Enlarged(placement) if mask_size == "input" else None
            if len(wanted) * (view.count if view else mask.size) > MAX_PIXELS:
                raise InputError(f"That is over {MAX_PIXELS:,} confidences. List fewer classes in `confidence`.")
            plane = self._planes(scores, classes)
            present = np.unique(mask)
            mask = view.winners(present, [plane(index) for index in present]) if view else mask
            for name in wanted:
                values = plane(labels.index(name))
                planes[name] = view.values(values) if view else _without_bars(values, placement).copy()

        rgba = np.array([(color.r, color.g, color.b, 255) for color in colors], np.uint8)
        height, width = mask.shape
        # A pixel as one 32-bit number is a quarter of the work.
        painted = rgba.view(np.uint32).take(mask).view(np.uint8).reshape(height, width, 4)
        shown = range(len(labels)) if legend == "all" else np.flatnonzero(np.bincount(mask.ravel())).tolist()
        colours = {labels[index]: colors[index] for index in shown}
        return SegmentationResult(width, height, colours, painted, mask, list(labels), planes or None)

    def _read(self, output: Array) -> tuple[Array | None, Array]:
        """The scores of each pixel, if the model gives them, and its class."""
        if output.ndim == 2:
            return None, output
        scores = np.moveaxis(output, 0, -1) if self.channels_first else output
        if self._gives_classes and scores.shape[-1] == 1:
            return None, scores[..., 0]
        check_class_count(scores.shape[-1], self.recipe)
        return scores, activate(scores, self.recipe)[..., 0] > 0.5 if scores.shape[-1] == 1 else scores.argmax(axis=-1)

    def _planes(self, scores: Array | None, classes: Array) -> Callable[[int], Array]:
        """Gives the probability of a class at each pixel."""
        if scores is None:
            return lambda index: (classes == index).astype(np.float32)
        chances = activate(scores, self.recipe)
        if chances.shape[-1] == 1:
            chances = np.concatenate([1 - chances, chances], axis=-1)
        return lambda index: chances[..., index]


class _Enlarged:
    """A model's grid seen at the picture's own pixels, a band at a time so that a large one needs no floats."""

    def __init__(self, placement: Placement) -> None:
        self._placement = placement
        self.count = placement.picture[0] * placement.picture[1]

    def values(self, plane: Array) -> Array:
        return np.concatenate(list(self._bands(plane)))

    def winners(self, classes: Array, planes: Sequence[Array]) -> Array:
        return np.concatenate([classes[band.argmax(axis=-1)] for band in self._bands(np.stack(planes, axis=-1))])

    def _bands(self, grid: Array) -> Iterator[Array]:
        at = self._placement
        columns, rows = (
            ((np.arange(at.picture[i]) + 0.5 - at.region[i]) * at.size[i] / at.region[2 + i] + at.offset[i])
            * (grid.shape[1 - i] / at.frame[i])
            for i in (0, 1)
        )
        step = max(1, _BAND_VALUES // (len(columns) * grid[0, 0].size))
        return (sample(grid, rows[top : top + step], columns, LINEAR) for top in range(0, len(rows), step))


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
