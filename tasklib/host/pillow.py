"""Pictures in Pillow: all of them on CPython, and in a browser those that already are PIL images."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from tasklib.errors import InputError
from tasklib.host.interface import Region, Size
from tasklib.tensors import Array


class PillowPicture:
    def __init__(self, source: object) -> None:
        try:
            self._image = _flattened(_upright(_opened(source)))
        except UnidentifiedImageError as error:
            raise InputError("It is not a picture, or not in a known format. Use JPEG or PNG.") from error
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise InputError(f"The picture cannot be decoded: {error}.") from error

    @property
    def size(self) -> Size:
        return self._image.size

    def resample(self, region: Region, size: Size) -> Array:
        left, top, width, height = region
        # `resize` would antialias, which neither a canvas nor the models' publishers do.
        extent = (left, top, left + width, top + height)
        return np.asarray(self._image.transform(size, Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR))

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
    if 0 in image.size:
        raise InputError("The picture has no pixels.")
    image.load()
    # `exif_transpose` copies even a picture that needs no turning.
    return image if image.getexif().get(0x0112, 1) == 1 else ImageOps.exif_transpose(image)


def _flattened(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # `convert` would clip these to 255 instead of scaling them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
