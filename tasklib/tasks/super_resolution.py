"""Super-resolution: the same picture, larger."""

import math
from collections.abc import Mapping
from itertools import product

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.geometry import MAX_PIXELS
from tasklib.core.recipe import PictureRecipe, Recipe
from tasklib.core.tensors import Array
from tasklib.host.interface import OnProgress, Progress
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.activation import check_numbers
from tasklib.processing.network import wrong_task_error
from tasklib.processing.vision.pixels import LUMA, PixelFeed, picture_input, takes_plain_pixels
from tasklib.processing.vision.resampling import enlarge, shrink
from tasklib.processing.vision.tiles import even_size, spans
from tasklib.results import PictureSize, SuperResolutionResult
from tasklib.tasks.pipeline import Part, Pipeline

_NEEDS = "a picture of the same channels, larger by a whole factor, as its output"


class Enlarger(Pipeline[SuperResolutionResult]):
    INPUTS = {"image": "picture"}
    LOAD_OPTIONS = ("mean", "std", "channels")
    DEFAULTS = {"tile_size": 256, "refine": False, "on_progress": None}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        self._input = taken = picture_input(self.main.signature, self.recipe.picture)
        shape = self.main.signature.outputs[0].shape
        channel_axis = 1 if taken.channels_first else 3
        if len(taken.spec.shape or ()) != 4:
            raise wrong_task_error(self.main.signature, _NEEDS)
        if shape and (len(shape) != 4 or shape[channel_axis] not in (-1, taken.channels)):
            raise wrong_task_error(self.main.signature, _NEEDS)
        # Luma-only models descend from one tutorial, which feeds them 0..1. RGB ones have no such rule.
        if taken.channels == 1 and taken.spec.datatype != "UINT8":
            self.recipe = Recipe(picture=PictureRecipe(mean=(0,), std=(255,))) | self.recipe
        self.recipe.require(*taken.required_options)
        if taken.fixed_size and taken.fixed_size[0] * taken.fixed_size[1] > MAX_PIXELS:
            raise wrong_task_error(self.main.signature, f"an input of at most {MAX_PIXELS:,} pixels")
        self._feed = PixelFeed(taken, self.recipe.picture)

    async def predict(
        self, image: object, *, tile_size: int, refine: bool, on_progress: OnProgress | None
    ) -> SuperResolutionResult:
        async with opened_picture(image) as picture:
            pixels = picture.rgba()
        own_height, own_width, _ = pixels.shape
        step = self.recipe.picture.multiple or 1
        if step > 1:  # As Swin2SR's preprocessor does, which adds a whole step to a side that fits already.
            pixels = np.pad(pixels, [(0, step - own_height % step), (0, step - own_width % step), (0, 0)], "symmetric")
        height, width, _ = pixels.shape
        free_size = (math.ceil(even_size(tile_size, side) / step) * step for side in (width, height))
        tile_width, tile_height = self._input.fixed_size or free_size
        tiles = list(product(spans(height, tile_height), spans(width, tile_width)))

        result = None
        for done, (rows, columns) in enumerate(tiles, 1):
            tile = pixels.take(rows.indices, 0, mode="clip").take(columns.indices, 1, mode="clip")
            larger, scale = await self._enlarge(tile, refine)
            if result is None:  # Only the first tile shows the scale.
                result = _blank(width * scale, height * scale)
            middle = larger[rows.in_tile(scale), columns.in_tile(scale)]
            result[rows.in_picture(scale), columns.in_picture(scale)] = middle
            if on_progress:
                on_progress(Progress("tiles", done, len(tiles)))
        assert result is not None
        result = np.ascontiguousarray(result[: own_height * scale, : own_width * scale])
        return SuperResolutionResult(
            result.shape[1], result.shape[0], result, picture_size=PictureSize(own_width, own_height)
        )

    async def _enlarge(self, tile: Array, refine: bool) -> tuple[Array, int]:
        """Return the larger tile as RGBA, and by how much it is larger."""
        [batch] = await self.main.run(self._feed.tensors(tile), wanted=[0])
        if batch.ndim != 4:
            raise wrong_task_error(self.main.signature, _NEEDS)
        output = self._input.channels_last(batch)
        height, width, _ = tile.shape
        scale = len(output) // height
        if output.shape != (height * scale, width * scale, self._input.channels):
            raise wrong_task_error(self.main.signature, _NEEDS)

        colour, alpha = tile[..., :3], tile[..., 3]
        levels = self._levels(check_numbers(output))
        if self.recipe.picture.channels == "bgr":
            levels = levels[..., ::-1]
        if self._input.channels == 1:  # Adding the same to red, green and blue changes the luma and not the colour.
            smooth = enlarge(colour, scale)
            levels = smooth + (levels - smooth @ LUMA[:, np.newaxis])
        if refine:
            # Averaging with bicubic softens a small network's blocks. Then the result is corrected by
            # what it gets wrong when it is shrunk back to the input.
            levels = (levels + enlarge(colour, scale)) / 2
            levels += enlarge(colour - shrink(levels, scale), scale)

        larger = np.full((height * scale, width * scale, 4), 255, np.uint8)
        larger[..., :3] = _rounded(levels)
        if alpha.min() < 255:
            larger[..., 3] = _rounded(enlarge(alpha, scale))
        return larger, scale

    def _levels(self, output: Array) -> Array:
        """Undo what was done to the input's pixels, to get levels of 0..255."""
        given, made, recipe = self._input.spec, self.main.signature.outputs[0], self.recipe.picture
        # A model may take fractions and give levels. Its output is then in bytes, or quantised in steps of a level.
        if made.datatype == "UINT8" and not made.quantization:
            return output.astype(np.float32)
        if not takes_plain_pixels(given, recipe):
            return np.asarray(output * np.array(recipe.std or 1, np.float32) + np.array(recipe.mean or 0, np.float32))
        if not given.quantization or (made.quantization and made.quantization.scale > 0.5):
            return output.astype(np.float32)
        return np.asarray(output / np.float32(given.quantization.scale) + given.quantization.zero_point)


def _blank(width: int, height: int) -> Array:
    if width * height > MAX_PIXELS:
        limit = f"the limit is {MAX_PIXELS:,} pixels"
        raise InputError(f"The result would be {width}x{height}, and {limit}. Crop it first.")
    return np.empty((height, width, 4), np.uint8)


def _rounded(levels: Array) -> Array:
    return np.clip(np.rint(levels), 0, 255)


PIPELINE = Enlarger
