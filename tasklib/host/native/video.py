"""Reading and writing video files."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import numpy as np

from tasklib.geometry import Moment, check_size
from tasklib.host.interface import Shot
from tasklib.host.native import media
from tasklib.tensors import Array

_TICK = Fraction(1, 90_000)
_USUAL_FRAME_SECONDS = 1 / 30


async def frames(source: object) -> AsyncGenerator[Shot, None]:
    """Yield every frame, upright."""
    shots = _shots(*await media.as_file(source))
    # If this is cancelled, the thread still holds the generator, which closes its file once both let go of it.
    while shot := await asyncio.to_thread(next, shots, None):
        yield shot


def _shots(file: Any, name: str) -> Iterator[Shot]:
    start = None
    for index, frame in enumerate(media.decoded(file, name, "video")):
        check_size(frame.width, frame.height)
        time = index * _USUAL_FRAME_SECONDS if frame.time is None else frame.time
        start = time if start is None else start
        # A phone stores the sensor's rows as they come, with the turn that makes them upright.
        pixels = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
        yield Shot(np.ascontiguousarray(pixels), Moment(time - start))


class VideoWriter:
    """Writes H.264, which every browser plays. Leaving the `with` block finishes the file, also after an error."""

    def __init__(self, path: Path) -> None:
        self._av = media.pyav()
        self._path = path
        self._container: Any = None
        self._last_tick = -1

    def write(self, pixels: Array, time: float) -> None:
        if self._container is None:
            self._container = self._av.open(str(self._path), "w")
            stream = self._container.add_stream("h264", rate=30)
            # yuv420p has one colour for each square of four pixels, so the sides must be even.
            stream.height, stream.width = (max(2, side - side % 2) for side in pixels.shape[:2])
            stream.pix_fmt = "yuv420p"
            stream.time_base = stream.codec_context.time_base = _TICK
        frame = self._av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels[..., :3]), format="rgb24")
        frame.pts = self._last_tick = max(round(time / _TICK), self._last_tick + 1)
        frame.time_base = _TICK
        self._container.mux(self._container.streams[0].encode(frame))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._container is not None:
            self._container.mux(self._container.streams[0].encode(None))
            self._container.close()
