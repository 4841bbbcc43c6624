"""Cutting a sound that comes in chunks into the pieces that a network hears, whatever the sizes of those chunks."""

from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import NamedTuple, Protocol

import numpy as np

from tasklib.tensors import Array

_FRAMES_PER_SECOND = 50
_AUDIBLE = 3e-4
"""About 70 dB under full scale."""
_OVER_NOISE = 2.5
_UNDER_PEAK = 0.03
_PAUSE_SECONDS = 0.3
"""The stretch over which a cut looks for quiet. It is longer than the stop inside a word."""


class Piece(NamedTuple):
    start: int
    """How many samples came before it."""
    samples: Array


class Cutter(Protocol):
    def add(self, samples: Array) -> Iterator[Piece]:
        """Yield the pieces that these samples complete."""

    def finish(self) -> Iterator[Piece]:
        """Yield what is left when the sound ends."""


async def pieces(chunks: AsyncGenerator[Array, None], cutter: Cutter) -> AsyncGenerator[Piece, None]:
    async with aclosing(chunks):
        async for chunk in chunks:
            for piece in cutter.add(chunk):
                yield piece
    for piece in cutter.finish():
        yield piece


class Windows:
    """Pieces of one length. The last may be shorter."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._start = 0
        self._pending: Array = np.zeros(0, np.float32)

    def add(self, samples: Array) -> Iterator[Piece]:
        self._pending = np.concatenate([self._pending, samples])
        while len(self._pending) >= self._length:
            yield self._take(self._cut())

    def finish(self) -> Iterator[Piece]:
        if len(self._pending):
            yield self._take(len(self._pending))

    def _cut(self) -> int:
        return self._length

    def _take(self, count: int) -> Piece:
        piece = Piece(self._start, self._pending[:count])
        self._start, self._pending = self._start + count, self._pending[count:]
        return piece


class Passages(Windows):
    """Pieces of at most some length, cut where their last third is quietest, so that no word is cut in two."""

    def __init__(self, length: int, rate: int) -> None:
        super().__init__(length)
        self._rate = rate

    def _cut(self) -> int:
        return quietest(self._pending, self._length * 2 // 3, self._length, self._rate)


class Utterances:
    """Pieces that begin shortly before something is said, and end with a pause."""

    _LEAD_SECONDS = 0.5
    _ENDING_SECONDS = 0.7
    _SHORTEST_SECONDS = 0.1
    _NOISE_SECONDS = 5
    """The quietest frame of this long is taken for the room's noise."""

    def __init__(self, longest: int, rate: int) -> None:
        self._longest, self._rate = longest, rate
        self._framer = Windows(rate // _FRAMES_PER_SECOND)
        self._recent: deque[float] = deque(maxlen=self._NOISE_SECONDS * _FRAMES_PER_SECOND)
        self._frames: list[Piece] = []
        self._loud_count = self._quiet_count = 0
        self._peak = 0.0

    def add(self, samples: Array) -> Iterator[Piece]:
        for frame in self._framer.add(samples):
            self._note(frame)
            if not self._loud_count:
                del self._frames[: -round(self._LEAD_SECONDS * _FRAMES_PER_SECOND)]
            elif self._quiet_count >= self._ENDING_SECONDS * _FRAMES_PER_SECOND:
                yield from self._end()
            elif len(self._frames) * len(frame.samples) >= self._longest:
                start, joined = self._joined()
                count = quietest(joined, len(joined) * 2 // 3, len(joined), self._rate) // len(frame.samples)
                del self._frames[:count]
                yield Piece(start, joined[: count * len(frame.samples)])

    def finish(self) -> Iterator[Piece]:
        self._frames += self._framer.finish()
        yield from self._end()

    def _note(self, frame: Piece) -> None:
        level = float(frame.samples.std())
        self._frames.append(frame)
        self._recent.append(level)
        if level > max(_AUDIBLE, _OVER_NOISE * min(self._recent), _UNDER_PEAK * self._peak):
            self._loud_count, self._quiet_count, self._peak = self._loud_count + 1, 0, max(self._peak, level)
        else:
            self._quiet_count += 1

    def _end(self) -> Iterator[Piece]:
        said = [self._joined()] if self._loud_count >= self._SHORTEST_SECONDS * _FRAMES_PER_SECOND else []
        self._frames, self._loud_count, self._peak = [], 0, 0.0
        yield from said

    def _joined(self) -> Piece:
        return Piece(self._frames[0].start, np.concatenate([frame.samples for frame in self._frames]))


def quietest(samples: Array, first: int, last: int, rate: int) -> int:
    """Return the middle of the quietest stretch between two places."""
    frame, width = rate // _FRAMES_PER_SECOND, round(_PAUSE_SECONDS * _FRAMES_PER_SECOND)
    levels = _levels(samples[first:last], rate)
    if len(levels) < width:
        return (first + last) // 2
    sums = np.convolve(levels, np.ones(width), "valid")
    latest = len(sums) - 1 - int(sums[::-1].argmin())
    return first + (latest + width // 2) * frame


def loud_times(samples: Array, rate: int) -> Array:
    """Return the times, in seconds, of the frames that stand out from the background. Silence and hum have none."""
    levels = _levels(samples, rate)
    if not len(levels):
        return levels
    noise = np.sort(levels)[len(levels) // 50]
    is_loud = levels > max(_AUDIBLE, _OVER_NOISE * noise, _UNDER_PEAK * levels.max())
    return (np.flatnonzero(is_loud) + 0.5) / _FRAMES_PER_SECOND


def _levels(samples: Array, rate: int) -> Array:
    frame = rate // _FRAMES_PER_SECOND
    return np.asarray(samples[: len(samples) // frame * frame].reshape(-1, frame).std(axis=1))
