"""Everything that a caller may pass as a picture, brought to the few forms that a host opens."""

import os

import numpy as np

from tasklib.errors import DownloadError, InputError
from tasklib.host import files, host
from tasklib.host.interface import Fetch, Picture, check_size
from tasklib.tensors import Array, format_shape


async def open_picture(source: object) -> Picture:
    if isinstance(source, (str, os.PathLike)):
        return await _open_file(source)
    if isinstance(source, (bytearray, memoryview)):
        source = bytes(source)
    elif isinstance(source, np.ndarray):
        source = _colour_pixels(source)
    return await host.open_picture(source)


async def _open_file(reference: files.Reference) -> Picture:
    try:
        return await host.open_picture(await files.read(reference, Fetch(cached=False)))
    except DownloadError as error:
        raise InputError(str(error)) from error
    except InputError as error:
        raise InputError(f"{files.describe(reference)}: {error}") from error


def _colour_pixels(array: Array) -> Array:
    pixels = array[..., np.newaxis] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or not pixels.size:
        shape = format_shape(array.shape)
        raise InputError(f"An array of shape {shape} is not a picture. Pass HxW, HxWx3 or HxWx4.")
    check_size(pixels.shape[1], pixels.shape[0])
    if pixels.dtype == np.uint16:
        pixels = (pixels >> 8).astype(np.uint8)
    if pixels.dtype != np.uint8:
        raise InputError(f"The range of {array.dtype} pixels is not known. Pass them as uint8, 0..255.")
    return pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else pixels
