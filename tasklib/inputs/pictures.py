"""Everything that a caller may pass as a picture, brought to the few forms that a host opens."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, nullcontext
from weakref import WeakValueDictionary

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.geometry import Picture, check_size
from tasklib.core.locations import describe
from tasklib.core.tensors import Array, format_shape
from tasklib.host import host
from tasklib.host.levels import in_eight_bits
from tasklib.inputs import files

_AT_ONCE = min(4, max(2, os.cpu_count() or 1))
"""How many files may be decoded at a time. A photo of 12 megapixels takes 48 MB."""
_BRIGHT = 32
"""Fractions that stay under this may be those of 0..1 that overshoot, or of a photo with a high dynamic range."""

# A semaphore belongs to one event loop, and lasts while a call holds it or waits for it.
_decoding: WeakValueDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakValueDictionary()


@asynccontextmanager
async def opened_picture(source: object) -> AsyncIterator[Picture]:
    """Open a picture for the length of a block, which should only take its pixels: other pictures may be waiting."""
    content = await _content(source)
    is_file = isinstance(content, bytes) or hasattr(content, "arrayBuffer") or hasattr(content, "byteLength")
    async with _turn_to_decode() if is_file else nullcontext():
        with closing(await _decoded(content, source)) as picture:
            yield picture


def _turn_to_decode() -> asyncio.Semaphore:
    return _decoding.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(_AT_ONCE))


async def _content(source: object) -> object:
    if isinstance(source, (str, os.PathLike)):
        return bytes(await files.read_input(source))
    if files.is_open_file(source):
        return files.rewound(source).read()
    if isinstance(source, (bytearray, memoryview)):
        return bytes(source)
    return _colour_pixels(source) if isinstance(source, np.ndarray) else source


async def _decoded(content: object, source: object) -> Picture:
    try:
        return await host.open_picture(content)
    except InputError as error:
        if isinstance(source, (str, os.PathLike)):
            raise InputError(f"{describe(source)}: {error}") from error
        raise


def _colour_pixels(array: Array) -> Array:
    pixels = array[..., np.newaxis] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or not pixels.size:
        shape = format_shape(array.shape)
        raise InputError(f"An array of shape {shape} is not a picture. Pass HxW, HxWx3 or HxWx4.")
    check_size(pixels.shape[1], pixels.shape[0])
    if pixels.dtype == np.uint16:
        pixels = in_eight_bits(pixels)
    if pixels.dtype.kind == "f":
        pixels = _from_floats(pixels)
    if pixels.dtype != np.uint8:
        raise InputError(f"The range of {array.dtype} pixels is not known. Pass them as uint8, 0..255.")
    return pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else pixels


def _from_floats(pixels: Array) -> Array:
    least, most = pixels.min(), pixels.max()
    if least >= 0 and most <= 1:
        return np.rint(pixels.astype(np.float32) * 255).astype(np.uint8)
    if least >= 0 and most <= 255 and (most > _BRIGHT or not (pixels % 1).any()):
        return np.rint(pixels).astype(np.uint8)
    raise InputError(
        f"The range of {pixels.dtype} pixels from {least:g} to {most:g} is not known. "
        "Pass them as 0..1 or 0..255, and not normalised."
    )


def from_bgr(picture: object) -> object:
    """Put an array from OpenCV in the usual order. Anything else knows its own."""
    if isinstance(picture, np.ndarray) and picture.ndim == 3 and picture.shape[2] in (3, 4):
        return picture[..., [2, 1, 0, 3][: picture.shape[2]]]
    return picture
