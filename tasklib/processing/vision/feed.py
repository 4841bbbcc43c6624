"""From a picture of any size to the inputs of a model that looks at one frame."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.geometry import MAX_PIXELS, Picture, Region, Sampling, Size
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array
from tasklib.processing.network import Network
from tasklib.processing.vision.pixels import PixelFeed, picture_input
from tasklib.processing.vision.placement import Placement, place

PICTURE_OPTIONS = ("mean", "std", "size", "resize", "channels")
"""The options of `load` that a task with this feed takes."""


class PictureFeed:
    """Fits a picture into a model's frame, as its recipe says.

    Making one asks for whatever the recipe lacks. `also_required` names what the task needs too, so that the caller
    hears of all at once.
    """

    def __init__(self, network: Network, recipe: Recipe, also_required: tuple[str, ...] = ()) -> None:
        self._network = network
        self.input = picture_input(network.signature, recipe.picture)
        required = [*also_required, *self.input.required_options]
        if not self.input.fixed_size:
            required.append("size")
        if not recipe.picture.unapplied:  # No option would help then, and `PixelFeed` says so.
            recipe.require(*required)

        self._recipe = recipe.picture
        self._pixels = PixelFeed(self.input, recipe.picture)
        self._frame = self.input.fixed_size or recipe.picture.size or (0, 0)
        self._padded_size = recipe.picture.padded_size
        for width, height in (self._frame, self._padded_size or self._frame):
            if not (width > 0 and 0 < width * height <= MAX_PIXELS):
                raise ModelError(f"its input of {width}x{height} pixels is empty, or over the limit of {MAX_PIXELS:,}.")
        self._resize = recipe.picture.resize or "stretch"
        if self._padded_size:
            self._frame = recipe.picture.size or self._frame
            if self._frame[0] > self._padded_size[0] or self._frame[1] > self._padded_size[1]:
                raise ModelError(f"its preprocessor pads pictures of up to {self._frame} to only {self._padded_size}.")
        elif self.input.fixed_size and self._resize in ("contain", "short-side"):
            self._resize = "letterbox-corner"  # Bars fill what the picture leaves of a fixed frame.

    def sampling(self, picture: Size) -> Sampling:
        """How a picture of this size will be scaled."""
        placement = self._place(picture)
        return placement.region, placement.size, self._recipe.smoothing or "none"

    @property
    def tile_frame(self) -> Size:
        """The size of a picture that the model takes whole and unscaled."""
        return (min(self._frame),) * 2 if self._resize == "short-side" else self._frame

    def read(self, picture: Picture, tile: Region | None = None) -> tuple[list[Array], Placement]:
        """Return the model's inputs for a picture or a tile of it, and where in them the picture lies."""
        placement = self._place(picture.size) if tile is None else self._place_tile(picture.size, tile)
        pixels = picture.resample(placement.region, placement.size, self._recipe.smoothing or "none")
        inputs = self._pixels.tensors(self._with_bars(pixels, placement), self._padded_size)
        return inputs, replace(placement, frame=self._padded_size) if self._padded_size else placement

    def picture_in(self, inputs: list[Array], placement: Placement) -> Array:
        """Return the part of the inputs that shows the picture, without bars, as height x width x channels."""
        (left, top), (width, height) = placement.offset, placement.size
        return self.input.channels_last(inputs[0])[top : top + height, left : left + width]

    async def probe(self) -> AsyncIterator[list[Array]]:
        """Yield the model's outputs for a few made-up pictures."""
        width, height = self._place((256, 256)).frame
        for pattern in _probe_patterns():
            rows = np.arange(height) * len(pattern) // height
            columns = np.arange(width) * len(pattern) // width
            yield await self._network.run(self._pixels.tensors(pattern[rows][:, columns], self._padded_size))

    def _place(self, picture: Size) -> Placement:
        return place(picture, self._frame, self._resize, self._recipe.crop_fraction, self._recipe.multiple)

    def _place_tile(self, picture: Size, tile: Region) -> Placement:
        placement = self._place((round(tile[2]), round(tile[3])))
        left, top, width, height = placement.region
        return replace(placement, picture=picture, region=(tile[0] + left, tile[1] + top, width, height))

    def _with_bars(self, pixels: Array, placement: Placement) -> Array:
        if placement.size == placement.frame:
            return pixels
        left, top = placement.offset
        height, width, depth = pixels.shape
        frame_width, frame_height = placement.frame
        frame = np.full((frame_height, frame_width, depth), self._recipe.padding or 0, np.uint8)
        frame[top : top + height, left : left + width] = pixels
        return frame


def _probe_patterns() -> Iterator[Array]:
    """Squares of RGB pixels: patches of many colours, and then white, black, red, green and blue."""
    yield (np.arange(8 * 8 * 3) ** 2 % 251).astype(np.uint8).reshape(8, 8, 3)
    for color in ((255, 255, 255), (0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255)):
        yield np.array([[color]], np.uint8)
