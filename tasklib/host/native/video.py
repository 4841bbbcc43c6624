"""Reading and writing video files."""

import asyncio
import math
from collections.abc import AsyncGenerator, Iterator
from contextlib import closing, nullcontext
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np

from tasklib.core.geometry import Moment, check_size
from tasklib.core.tensors import Array
from tasklib.host.interface import Shot
from tasklib.host.native import animation, media
from tasklib.host.native.soundtrack import Soundtrack

CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska"}
"""What can be written, with FFmpeg's name for each."""
_TICK = Fraction(1, 90_000)
_USUAL_FRAME_SECONDS = 1 / 30


async def frames(source: object) -> AsyncGenerator[Shot, None]:
    """Yield every frame as a player shows it."""
    shots = _shots(*media.as_file(source))
    # If this is cancelled, the thread still holds the generator, which closes its file once both let go of it.
    while shot := await asyncio.to_thread(next, shots, None):
        yield shot


def _shots(source: Any, name: str) -> Iterator[Shot]:
    with media.opened_file(source, name) as file:
        if file.seekable() and animation.is_animation(file):
            yield from animation.shots(file, name)
            return
        for index, (frame, time, stream) in enumerate(media.decoded(file, name, "video")):
            width = round(frame.width * (stream.sample_aspect_ratio or 1))  # Its pixels may not be square.
            check_size(width, frame.height)
            pixels = _as_displayed(frame.to_ndarray(width=width, height=frame.height, format="rgb24"), frame)
            yield Shot(np.ascontiguousarray(pixels), Moment(index * _USUAL_FRAME_SECONDS if time is None else time))


def _as_displayed(pixels: Array, frame: Any) -> Array:
    """A phone stores the sensor's rows as they come, with a matrix that turns them, and for a selfie mirrors them."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return pixels
    a, b, _, c, d, *_ = np.frombuffer(bytes(matrix), np.int32).tolist()  # x, y goes to ax + cy, bx + dy.
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


class VideoWriter:
    """Writes H.264, which every browser plays. Leaving the `with` block finishes it, and leaves the file open.

    It gets the audio of `original`, a path or bytes, whose times the frames must have.
    """

    def __init__(self, file: BinaryIO, suffix: str, original: Path | bytes | None = None) -> None:
        self._original = original
        self._soundtrack: Soundtrack | None = None
        self._av = media.pyav()
        self._file, self._format = file, CONTAINERS[suffix.lower()]
        self._container: Any = None
        self._last_tick = -1

    def write(self, pixels: Array, time: float) -> None:
        if self._container is None:
            needs_fragments = self._format != "matroska" and not self._file.seekable()
            options = {"movflags": "frag_keyframe+empty_moov"} if needs_fragments else {}
            self._container = self._av.open(self._file, "w", self._format, options)
            stream = self._container.add_stream("h264", rate=30)
            # yuv420p has one colour for each square of four pixels, so the sides must be even.
            stream.height, stream.width = (max(2, side - side % 2) for side in pixels.shape[:2])
            stream.pix_fmt = "yuv420p"
            stream.time_base = stream.codec_context.time_base = _TICK
            self._soundtrack = Soundtrack(self._original, self._container) if self._original else None
        frame = self._av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels[..., :3]), format="rgb24")
        frame.pts = self._last_tick = max(round(time / _TICK), self._last_tick + 1)
        frame.time_base = _TICK
        self._container.mux(self._container.streams[0].encode(frame))
        if self._soundtrack:
            self._soundtrack.write_until(time)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._container is not None:
            with self._container, closing(self._soundtrack) if self._soundtrack else nullcontext():
                self._container.mux(self._container.streams[0].encode(None))
                if self._soundtrack and not failure:
                    self._soundtrack.write_until(math.inf)
