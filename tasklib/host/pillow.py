"""Pictures in Pillow: all of them on CPython, and in a browser those that already are PIL images."""

import warnings
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from tasklib.errors import InputError
from tasklib.host.interface import MAX_PIXELS, Region, Size, Smoothing, check_size
from tasklib.tensors import Array

_FILTERS = {"bilinear": Image.Resampling.BILINEAR, "bicubic": Image.Resampling.BICUBIC}


class PillowPicture:
    def __init__(self, source: object) -> None:
        try:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                self._image = _eight_bit(_upright(_opened(source)))
        except UnidentifiedImageError as error:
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
        extent = (left, top, min(left + width, self.size[0]), min(top + height, self.size[1]))
        image = self._image
        if image.mode == "RGBA":
            image = Image.new("RGB", image.size, "white")
            image.paste(self._image, mask=self._image)
        if smoothing == "none":  # `resize` always averages.
            return np.asarray(image.transform(size, Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR))
        return np.asarray(image.resize(size, _FILTERS[smoothing], extent))

    def rgba(self) -> Array:
        return np.asarray(self._image.convert("RGBA"))

    def close(self) -> None:
        """Nothing is held but memory, and the image may be the caller's own."""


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
    return image if image.getexif().get(0x0112, 1) == 1 else ImageOps.exif_transpose(image)


def _eight_bit(image: Image.Image) -> Image.Image:
    """As RGB, or as RGBA if it has any transparency."""
    if image.mode.startswith("I;16"):  # `convert` would clip these to 255 instead of scaling them.
        levels, clear = np.asarray(image), image.info.get("transparency")
        image = Image.fromarray((levels >> 8).astype(np.uint8))
        if clear is not None:
            image.putalpha(Image.fromarray(levels != clear))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)
