"""Reading sound files."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from typing import Any

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.tensors import Array
from tasklib.host.channels import check_rate, mono
from tasklib.host.interface import Sound
from tasklib.host.native import media

_CHUNK_SECONDS = 10
_SHORTEST_GAP = 0.1
"""In seconds. Timestamps jitter by less, and FFmpeg's `aresample` fills no shorter one either."""


async def open_sound(source: object, rate: int, longest: float) -> Sound:
    file, name = media.as_file(source)
    seconds = await asyncio.to_thread(media.duration_of, file, name, longest)
    return Sound(_in_a_thread(_chunks(file, name, rate)), rate, seconds)


async def _in_a_thread(chunks: Iterator[Array]) -> AsyncGenerator[Array, None]:
    while (chunk := await asyncio.to_thread(next, chunks, None)) is not None:
        yield chunk


def _chunks(file: Any, name: str, rate: int) -> Iterator[Array]:
    """Yield the track as a player plays it: with silence before its start, and in its gaps."""
    converter, form, reached = None, None, 0.0
    for frame, time, _ in media.decoded(file, name, "audio"):
        gap = time - reached if time is not None and time - reached > _SHORTEST_GAP else 0
        if gap or form != (frame.format.name, frame.layout.name, frame.sample_rate):
            check_rate(frame.sample_rate)
            yield from _converted(converter, None, name)
            yield from _silence(round(gap * rate), _CHUNK_SECONDS * rate)
            converter = media.pyav().AudioResampler("fltp", rate=rate, frame_size=_CHUNK_SECONDS * rate)
            form = frame.format.name, frame.layout.name, frame.sample_rate
        reached += gap + frame.samples / frame.sample_rate
        frame.pts = None
        yield from _converted(converter, frame, name)
    yield from _converted(converter, None, name)


def _converted(converter: Any, frame: Any, name: str) -> Iterator[Array]:
    """With no frame, this yields what the converter still holds."""
    for chunk in converter.resample(frame) if converter else ():
        samples = mono(chunk.to_ndarray())
        if not np.isfinite(samples).all():
            raise InputError(f"{name} is damaged, since it has samples that are not numbers.")
        yield samples


def _silence(count: int, at_once: int) -> Iterator[Array]:
    for start in range(0, count, at_once):
        yield np.zeros(min(at_once, count - start), np.float32)
