"""Reading sound files."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from itertools import chain
from typing import Any

import numpy as np

from tasklib.errors import InputError
from tasklib.host.interface import Sound
from tasklib.host.native import media
from tasklib.tensors import Array

_CHUNK_SECONDS = 10


async def open_sound(source: object, rate: int) -> Sound:
    file, name = await media.as_file(source)
    seconds = await asyncio.to_thread(media.duration_of, file, name, "audio")
    return Sound(_in_a_thread(_chunks(file, name, rate)), rate, seconds)


async def _in_a_thread(chunks: Iterator[Array]) -> AsyncGenerator[Array, None]:
    while (chunk := await asyncio.to_thread(next, chunks, None)) is not None:
        yield chunk


def _chunks(file: Any, name: str, rate: int) -> Iterator[Array]:
    # FFmpeg's own mix to mono is louder than the mean of the channels, which is what a browser takes.
    resampler = media.pyav().AudioResampler("fltp", rate=rate, frame_size=_CHUNK_SECONDS * rate)
    for frame in chain(media.decoded(file, name, "audio"), [None]):
        if frame is not None:
            frame.pts = None  # A recorder's timestamps have gaps.
        try:
            resampled = resampler.resample(frame)
        except ValueError as error:
            raise InputError(f"{name} changes its rate or its channels on the way. Convert it.") from error
        for chunk in resampled:
            mono = chunk.to_ndarray().mean(axis=0)
            if not np.isfinite(mono).all():
                raise InputError(f"{name} is damaged, since it has samples that are not numbers.")
            yield mono
