"""Image segmentation: what does each pixel belong to?"""

import math
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from functools import cache

import numpy as np

from tasklib.core.errors import InputError, ModelError
from tasklib.core.geometry import MAX_PIXELS, Sampling, Size
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array, Shape
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.activation import activate, check_numbers, decide_activation
from tasklib.processing.labels import UNUSED, fit_labels
from tasklib.processing.network import wrong_task_error
from tasklib.processing.scores import check_class_count, check_named, with_fitted_labels
from tasklib.processing.vision import masks
from tasklib.processing.vision.feed import PICTURE_OPTIONS, PictureFeed
from tasklib.processing.vision.pixels import picture_input
from tasklib.results import Color, PictureSize, SegmentationResult
from tasklib.results.classes import is_background
from tasklib.tasks.pipeline import Part, Pipeline

_NEEDS = "a class or its scores for each pixel as its output"
_UNSEEN_COLOR = Color(224, 224, 192)
"""Pascal VOC's colour for pixels that have no class."""


class ImageSegmenter(Pipeline[SegmentationResult]):
    INPUTS = {"image": "picture"}
    LOAD_OPTIONS = ("labels", *PICTURE_OPTIONS, "activation")
    DEFAULTS = {"legend": "all", "colormap": None, "labels": None, "mask_size": "model", "confidence": False}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        output = self.main.signature.outputs[0]
        self._holds_integers = "INT" in output.datatype and output.quantization is None
        ranks = (3, 4) if self._holds_integers else (4,)
        if output.shape is not None and (len(output.shape) not in ranks or output.shape[2] == 1):
            raise wrong_task_error(self.main.signature, _NEEDS)
        if self._is_matte(output.shape):
            self.recipe = Recipe(labels=("foreground",)) | self.recipe
        self._feed = PictureFeed(self.main, self.recipe, also_required=("labels",))
        self.recipe |= Recipe(labels=_with_background(self.labels))

    def _is_matte(self, shape: Shape | None) -> bool:
        """Whether it gives one number for each pixel, which can only be how far that is in the foreground."""
        axis = 1 if picture_input(self.main.signature, self.recipe.picture).channels_first else 3
        return not self._holds_integers and shape is not None and shape[axis] == 1

    async def prepare(self) -> None:
        output = self.main.signature.outputs[0]
        count = await self._score_count(output.shape)
        if count is None:
            self.recipe |= Recipe(labels=fit_labels(self.labels, None))
        else:
            self.recipe = await decide_activation(with_fitted_labels(self.recipe, count), output, self._probe_scores())

    async def _score_count(self, shape: Shape | None) -> int | None:
        """How many scores a pixel has, or None for a model that gives each pixel's class."""
        axis = 1 if self._feed.input.channels_first else 3
        if shape is None and self._holds_integers:
            return None
        if shape is None or (len(shape) == 4 and shape[axis] == -1):
            shape = (await anext(self._feed.probe()))[0].shape
        if len(shape) not in (3, 4):
            raise wrong_task_error(self.main.signature, _NEEDS)
        gives_classes = len(shape) == 3 or (self._holds_integers and shape[axis] == 1)
        return None if gives_classes else shape[axis]

    async def _probe_scores(self) -> AsyncIterator[Array]:
        async for outputs in self._feed.probe():
            yield self._feed.input.channels_last(outputs[0])

    def sampling(self, picture: Size) -> Sampling:
        return self._feed.sampling(picture)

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
        labels = _with_background(labels) if labels else self.labels
        if colormap and len(colormap) < len(labels):
            raise InputError(f"`colormap` has {len(colormap)} colours for {len(labels)} labels.")
        wanted = labels if confidence is True else confidence or ()
        check_named("confidence", wanted, labels)
        async with opened_picture(image) as picture:
            inputs, placement = self._feed.read(picture)
        [output] = await self.main.run(inputs, wanted=[0])
        scores, classes = self._read(output)
        if not 0 <= classes.min() <= classes.max() < len(labels):
            raise ModelError(f"it found class {classes.max()}, but has {len(labels)} labels. Pass `labels` that match.")

        colors = [Color(*color) for color in colormap[: len(labels)]] if colormap else list(_palette(len(labels)))
        unseen = 0  # What a crop leaves out is background, or a class of its own where the model has none such.
        if placement.is_cropped and len(labels) > 2 and not is_background(labels[0]):
            unseen, labels, colors = len(labels), (*labels, UNUSED), [*colors, _UNSEEN_COLOR]
        classes = classes.astype(np.uint8 if len(labels) <= 256 else np.uint16)
        mask = masks.at_model_size(classes, placement, unseen)

        is_enlarged = mask_size == "input"
        if len(wanted) * (math.prod(placement.picture) if is_enlarged else mask.size) > MAX_PIXELS:
            raise InputError(f"That is over {MAX_PIXELS:,} confidences. List fewer classes in `confidence`.")
        planes = {}
        if is_enlarged or wanted:
            plane = self._planes(scores, classes)
            if is_enlarged:
                present = np.unique(classes)
                mask = masks.winners_at_input_size(present, [plane(index) for index in present], placement, unseen)
            for name in wanted:
                values = plane(labels.index(name))
                if is_enlarged:
                    planes[name] = masks.values_at_input_size(values, placement)
                else:
                    planes[name] = masks.at_model_size(values, placement, 0).copy()

        height, width = mask.shape
        shown = range(len(labels)) if legend == "all" else np.flatnonzero(np.bincount(mask.ravel())).tolist()
        by_label = {labels[index]: colors[index] for index in shown}
        painted, size = _painted(mask, colors), PictureSize(*placement.picture)
        return SegmentationResult(
            width, height, by_label, painted, mask, list(labels), planes or None, picture_size=size
        )

    def _read(self, output: Array) -> tuple[Array | None, Array]:
        """Return the scores of each pixel, if the model gives them, and its class."""
        if output.ndim == 3:
            return None, check_numbers(output[0])
        scores = self._feed.input.channels_last(output)
        if self._holds_integers and scores.shape[-1] == 1:
            return None, scores[..., 0]
        check_class_count(scores.shape[-1], self.recipe)
        if scores.shape[-1] == 1:
            return scores, (activate(scores, self.recipe)[..., 0] > 0.5).astype(np.uint8)
        scores = np.ascontiguousarray(scores)  # `argmax` would make this copy, and `ravel` another.
        classes = scores.argmax(axis=-1)
        # A NaN always wins, so only the winners need checking.
        winners = np.arange(0, scores.size, scores.shape[-1]) + classes.ravel()
        check_numbers(scores.ravel()[winners])
        return scores, classes

    def _planes(self, scores: Array | None, classes: Array) -> Callable[[int], Array]:
        """Return a function from a class to its probability at each pixel."""
        if scores is None:
            return lambda index: (classes == index).astype(np.float32)
        chances = activate(scores, self.recipe)
        if chances.shape[-1] == 1:
            chances = np.concatenate([1 - chances, chances], axis=-1)
        return lambda index: chances[..., index]


def _with_background(labels: Sequence[str]) -> tuple[str, ...]:
    """One name alone is that of what the mask marks, which is class 1."""
    return ("background", *labels) if len(labels) == 1 else tuple(labels)


def _painted(mask: Array, colors: Sequence[Color]) -> Array:
    rgba = np.array([(color.r, color.g, color.b, 255) for color in colors], np.uint8)
    # A pixel as one 32-bit number is a quarter of the work.
    return rgba.view(np.uint32).take(mask).view(np.uint8).reshape(*mask.shape, 4)


@cache
def _palette(count: int) -> tuple[Color, ...]:
    """Pascal VOC's colours: an index's bits are dealt to red, green and blue, from their top bits down."""

    def level(bits: int) -> int:
        return sum((bits >> 3 * place & 1) << (7 - place) for place in range(8))

    return tuple(Color(level(index), level(index >> 1), level(index >> 2)) for index in range(count))


PIPELINE = ImageSegmenter
