"""A result drawn over its picture."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from tasklib.core.errors import InputError
from tasklib.core.tensors import Array
from tasklib.core.writing import whole_file
from tasklib.host import host
from tasklib.inputs.pictures import from_bgr, opened_picture
from tasklib.options import DRAW_OPTIONS, DrawOptions, check_options
from tasklib.results.base import Result, described_shapes, respell
from tasklib.results.png import png

SUFFIXES = (".png", ".jpg", ".jpeg")


@dataclass(frozen=True, eq=False)
class Drawing:
    """An image, which shows itself in a notebook. `PIL.Image.fromarray(drawing.pixels)` takes it further."""

    pixels: NDArray[np.uint8] = field(repr=False)
    """height x width x RGBA."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a PNG or a JPEG file, by its name. In a JPEG, what is clear becomes white.

        Raises:
            InputError: The name ends in neither .png, .jpg nor .jpeg.
        """
        if Path(path).suffix.lower() not in SUFFIXES:
            raise InputError(f"A drawing is saved as PNG or JPEG, so {path} must end in .png or .jpg.")
        with whole_file(Path(path)) as file:
            file.write(self._encoded(Path(path).suffix))

    def _encoded(self, suffix: str) -> bytes:
        return self._repr_png_() if suffix.lower() == ".png" else host.jpeg(on_white(self.pixels))

    def _repr_png_(self) -> bytes:
        return png(self.pixels)


def on_white(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Turn RGBA into RGB."""
    colour, alpha = pixels[..., :3], pixels[..., 3:]
    if alpha.min() == 255:
        return colour
    return (255 - (255 - colour).astype(np.uint16) * alpha // 255).astype(np.uint8)


async def draw(result: Result, picture: object = None, **options: Unpack[DrawOptions]) -> Drawing:
    """Draw a result over the image that it was found in.

    Args:
        result: What `predict` returned for an image.
        picture: That image, in any form that `predict` takes. A result that is itself an image needs none.
        options: Its colour, line width and labels; another `background`, or how to `hide` what was found; and in a
            page, a `canvas` to show it.

    Raises:
        InputError: The result cannot be drawn, an image cannot be read, or an option is not usable.
    """
    if not isinstance(result, Result) or not result._SHAPES:
        raise InputError(f"draw takes a picture's result and then the picture, not {type(result).__name__} first.")
    checked = check_options(options, DRAW_OPTIONS, "draw", DRAW_OPTIONS)
    if checked.pop("bgr", False):
        picture = from_bgr(picture)
    described = respell(result)
    if "hide" in checked and "objects" not in described:
        raise InputError("`hide` needs a result with objects.")
    if "background" in checked:
        _check_has_mask(described)
        checked["background"] = await _background(checked["background"])
    for shape in result._SHAPES:
        if shape.kind == "picture":
            pixels = getattr(result, shape.field)
            return Drawing(await host.draw(pixels, {}, [], checked) if "canvas" in checked else pixels)
    return Drawing(await host.draw(await _pixels_of(picture), described, described_shapes(type(result)), checked))


def _check_has_mask(result: Mapping[str, Any]) -> None:
    objects_have_masks = "edges" not in result and all("mask" in found for found in result.get("objects", [{}]))
    if "mask" not in result and not objects_have_masks:
        raise InputError("`background` needs a result with a mask: a segmentation, or a pose with `mask`.")


async def _background(given: object) -> object:
    """A word is a colour or an effect, unless it looks like a file's name."""
    is_word = isinstance(given, str) and (given.startswith(("rgb", "hsl")) or not re.search(r"[./\\:]", given))
    return given if is_word else await _pixels_of(given)


async def _pixels_of(picture: object) -> Array:
    async with opened_picture(picture) as opened:
        return opened.resample((0, 0, *opened.size), opened.size)
