"""The CPython host: httpx and Pillow, both kept off the event loop."""

import asyncio
import io
from collections.abc import AsyncGenerator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tasklib.core.content import Content
from tasklib.core.errors import InputError
from tasklib.core.geometry import Picture
from tasklib.core.tensors import Array
from tasklib.host.interface import SOUND_FORMS, Shot, Sound


def keep(data: bytes) -> Content:
    return data


def join(pieces: Sequence[Content]) -> Content:
    return b"".join(map(bytes, pieces))


async def open_picture(source: object) -> Picture:
    from tasklib.host.pillow import PillowPicture

    # Pixels need no decoding, and waking a thread can take longer than reading them.
    return PillowPicture(source) if isinstance(source, np.ndarray) else await asyncio.to_thread(PillowPicture, source)


async def open_sound(source: object, rate: int, longest: float) -> Sound:
    if not isinstance(source, (Path, bytes)) and not hasattr(source, "seekable"):
        raise InputError(f"Expected a sound, got {type(source).__name__}. {SOUND_FORMS}")
    from tasklib.host.native import sound

    return await sound.open_sound(source, rate, longest)


async def draw(
    pixels: Array, result: Mapping[str, Any], shapes: Sequence[Mapping[str, str]], options: Mapping[str, Any]
) -> Array:
    from tasklib.host.native import drawing

    if "canvas" in options:
        raise InputError("`canvas` is for a page. On CPython, use the drawing that is returned.")
    return await asyncio.to_thread(drawing.draw, pixels, result, shapes, options)


def jpeg(pixels: Array) -> bytes:
    from tasklib.host import pillow

    return pillow.jpeg(pixels)


async def let_events_in() -> None:
    await asyncio.sleep(0)


async def frames(source: object, *, copies: bool) -> AsyncGenerator[Shot, None] | None:
    if not isinstance(source, (Path, bytes, io.IOBase)):
        return None
    from tasklib.host.native import video

    return video.frames(source)
