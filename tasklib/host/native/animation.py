"""Animated pictures, which Pillow reads. FFmpeg cannot read an animated WebP."""

from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageSequence

from tasklib.core.errors import InputError
from tasklib.core.geometry import Moment
from tasklib.host.interface import Shot
from tasklib.host.pillow import PillowPicture

_SHORTEST_MILLISECONDS, _USUAL_MILLISECONDS = 10, 100
"""Browsers show a frame that asks for the first or less for as long as the second."""


def is_animation(file: BinaryIO) -> bool:
    """The file is left at its start. A phone's JPEG and a scanner's TIFF hold several pictures too, but do not move."""
    try:
        with suppress(OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
            return bool(getattr(Image.open(file, formats=("GIF", "PNG", "WEBP")), "is_animated", False))
        return False
    finally:
        file.seek(0)


def shots(file: BinaryIO, name: str) -> Iterator[Shot]:
    milliseconds = 0.0
    try:
        for frame in ImageSequence.Iterator(Image.open(file)):
            picture = PillowPicture(frame)
            yield Shot(np.array(picture.resample((0, 0, *picture.size), picture.size)), Moment(milliseconds / 1000))
            stated = frame.info.get("duration", 0)
            milliseconds += stated if stated > _SHORTEST_MILLISECONDS else _USUAL_MILLISECONDS
    except (InputError, OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{name} is damaged after {milliseconds / 1000:.1f} s. Get the file again.") from error
