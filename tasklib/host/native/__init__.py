"""The CPython host: httpx and Pillow, both kept off the event loop."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tasklib.geometry import Picture
from tasklib.host.native.cache import clear_cache, list_cache
from tasklib.host.native.network import download, request
from tasklib.tensors import Array

__all__ = [
    "clear_cache",
    "download",
    "draw",
    "frames",
    "let_events_in",
    "list_cache",
    "locate",
    "open_picture",
    "request",
]


def locate(reference: str) -> str:
    return reference


async def open_picture(source: object) -> Picture:
    from tasklib.host.pillow import PillowPicture

    # Pixels need no decoding, and waking a thread can take longer than reading them.
    return PillowPicture(source) if isinstance(source, np.ndarray) else await asyncio.to_thread(PillowPicture, source)


async def draw(pixels: Array, result: Mapping[str, Any], shapes: Sequence[Mapping[str, str]]) -> Array:
    from tasklib.host.native import drawing

    return await asyncio.to_thread(drawing.draw, pixels, result, shapes)


async def let_events_in() -> None:
    await asyncio.sleep(0)


async def frames(source: object) -> None:
    """CPython has no video of its own: any iterable of frames is streamed as it is."""
