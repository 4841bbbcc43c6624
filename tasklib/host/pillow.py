"""Pictures in Pillow: all of them on CPython, and in a browser those that already are PIL images."""

import threading
import warnings
from contextlib import nullcontext
from functools import cached_property
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from tasklib.core.errors import InputError
from tasklib.core.geometry import MAX_PIXELS, Affine, Region, Size, Smoothing, check_size
from tasklib.core.tensors import Array
from tasklib.host.levels import in_eight_bits

_UPRIGHT = 1
"""The EXIF orientation of a picture that needs no turning."""
_DECODING_LOCK = threading.Lock()
"""Pillow decodes an image when it is first used, and two threads that do so at once spoil a caller's image."""


class PillowPicture:
    """A `Picture` made from a file's bytes, an array or a PIL image."""

    def __init__(self, source: object) -> None:
        try:
            lock = _DECODING_LOCK if isinstance(source, Image.Image) else nullcontext()
            with lock, warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                image = _opened(source)
                self._image = _eight_bit(_upright(image), image.format)
        except UnidentifiedImageError as error:
            if isinstance(source, bytes) and source[4:11] == b"ftyphei":
                raise InputError("It is in HEIC, which Pillow cannot read. Save it as JPEG.") from error
            raise InputError("It is not a picture, or not in a known format. Use JPEG or PNG.") from error
        except Image.DecompressionBombError as error:
            raise InputError(f"The picture must have at most {MAX_PIXELS:,} pixels. Scale it first.") from error
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(f"The picture cannot be decoded: {error}.") from error

    @property
    def size(self) -> Size:
        return self._image.size

    def resample(self, region: Region, size: Size, smoothing: Smoothing = "none") -> Array:
        left, top, width, height = region
        right = min(left + width, self._image.width)
        bottom = min(top + height, self._image.height)
        extent = (left, top, right, bottom)
        image = self._on_white
        if smoothing == "none":  # `resize` always averages.
            return np.asarray(image.transform(size, Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR))
        return np.asarray(image.resize(size, Image.Resampling[smoothing.upper()], extent))

    def warp(self, to_picture: Affine, size: Size) -> Array:
        image = self._on_white
        pixels = np.array(image.transform(size, Image.Transform.AFFINE, to_picture, Image.Resampling.BILINEAR))
        a, b, c, d, e, f = to_picture
        columns, rows = np.arange(size[0]) + 0.5, np.arange(size[1])[:, np.newaxis] + 0.5
        corners = [(a * x + b * y + c, d * x + e * y + f) for x in (0, size[0]) for y in (0, size[1])]
        if not all(0 <= x <= image.width and 0 <= y <= image.height for x, y in corners):
            _repeat_edges(image, pixels, a * columns + b * rows + c, d * columns + e * rows + f)
        return pixels

    @cached_property
    def _on_white(self) -> Image.Image:
        if self._image.mode != "RGBA":
            return self._image
        image = Image.new("RGB", self._image.size, "white")
        image.paste(self._image, mask=self._image)
        return image

    def rgba(self) -> Array:
        return np.asarray(self._image.convert("RGBA"))

    def close(self) -> None:
        """Let go of the image without closing it, since it may be the caller's own."""
        vars(self).clear()


def jpeg(pixels: Array) -> bytes:
    Image.fromarray(pixels).save(file := BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def _repeat_edges(image: Image.Image, pixels: Array, x: Array, y: Array) -> None:
    """Fill the pixels whose places `x`, `y` lie outside the image, which Pillow leaves black."""
    width, height = image.size
    sides = [
        (x < 0, (0, 0, 1, height), y),
        (x >= width, (width - 1, 0, width, height), y),
        (y < 0, (0, 0, width, 1), x),
        (y >= height, (0, height - 1, width, height), x),
    ]
    for is_beyond, edge, along in sides:
        line = np.asarray(image.crop(edge)).reshape(-1, 3)
        pixels[is_beyond] = line.take(along[is_beyond].astype(int), axis=0, mode="clip")


def _opened(source: object) -> Image.Image:
    if isinstance(source, Image.Image):
        return source
    if isinstance(source, np.ndarray):
        return Image.fromarray(source)
    if isinstance(source, bytes):
        return Image.open(BytesIO(source))
    raise InputError(
        f"Expected a picture, got {type(source).__name__}. Pass a path, a URL, bytes, an array or a PIL image."
    )


def _upright(image: Image.Image) -> Image.Image:
    check_size(*image.size)
    image.load()
    # `exif_transpose` copies even a picture that needs no turning.
    orientation = image.getexif().get(ExifTags.Base.Orientation, _UPRIGHT)
    return image if orientation == _UPRIGHT else ImageOps.exif_transpose(image)


def _eight_bit(image: Image.Image, file_format: str | None) -> Image.Image:
    """Convert an image to RGB, or to RGBA if it has any transparency."""
    if image.mode.startswith(("I", "F")):  # `convert` would clip these to 255 instead of scaling them.
        levels = np.asarray(image)
        transparent_level = image.info.get("transparency")
        image = Image.fromarray(_scaled(levels, image.mode, file_format).astype(np.uint8))
        if transparent_level is not None:
            image.putalpha(Image.fromarray(levels != transparent_level))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _scaled(levels: Array, mode: str, file_format: str | None) -> Array:
    """Bring grey levels of more than 8 bits to 0..255, where their range is known."""
    if mode.startswith("I;16") and file_format is None:  # It was made from an array.
        return in_eight_bits(levels)
    if mode.startswith("I;16") or (mode == "I" and file_format in ("PPM", "PNG")):  # Those hold 16 bits at most.
        return levels >> 8
    least, most = levels.min(), levels.max()
    if mode == "F" and 0 <= least <= most <= 1:
        return np.asarray(np.rint(levels * 255))
    # Pillow's own conversions keep 0..255 in wider numbers. In a file, fractions above 1 may be of any range.
    if 0 <= least <= most <= 255 and (file_format is None or not (levels % 1).any()):
        return levels
    raise InputError(
        f"Its 32-bit pixels run from {least:g} to {most:g}, and their full range is not known. Save it in 8 or 16 bits."
    )
