"""Cutting a sound that comes in chunks into the pieces that a network hears, whatever the sizes of those chunks.

Every sample lies in exactly one piece.
"""

from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import NamedTuple, Protocol

import numpy as np

from tasklib.core.tensors import Array
from tasklib.processing.audio.loudness import AUDIBLE, FRAMES_PER_SECOND, OVER_NOISE, levels, quietest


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


class Utterances(Passages):
    """Passages that end early, at a pause after something loud, so that its words need not wait."""

    _ENDING_SECONDS = 1.2
    """Speakers pause for up to a second inside a sentence, and Whisper mishears the parts of one."""
    _ENDING_IN_NOISE_SECONDS = 2.2
    """Noise hides the soft starts and ends of words, so a pause seems longer."""
    _CLEAR = 10
    """How much louder than the noise a clear voice is."""
    _SHORTEST_SECONDS = 0.1
    _NOISE_SECONDS = 5
    """The quietest frame of this long is taken for the room's noise."""
    _UNDER_VOICE = 0.1
    """Under this share of the voice's usual level is a pause too, if the room is so quiet that a breath stands out."""

    def __init__(self, length: int, rate: int) -> None:
        super().__init__(length, rate)
        self._framer = Windows(rate // FRAMES_PER_SECOND)
        self._recent: deque[float] = deque(maxlen=self._NOISE_SECONDS * FRAMES_PER_SECOND)
        self._loud: deque[float] = deque(maxlen=FRAMES_PER_SECOND)
        self._quiet_count = 0

    def add(self, samples: Array) -> Iterator[Piece]:
        for frame in self._framer.add(samples):
            yield from super().add(frame.samples)
            if self._ends_with(float(levels(frame.samples, self._rate)[0])):
                # What seems a pause may hold the start of a far quieter voice.
                end = len(self._pending)
                start = max(0, end - round(self._ENDING_SECONDS * self._rate))
                yield self._take(quietest(self._pending, start, end, self._rate))

    def finish(self) -> Iterator[Piece]:
        for frame in self._framer.finish():
            yield from super().add(frame.samples)
        yield from super().finish()

    def _ends_with(self, level: float) -> bool:
        """Take the level of the next frame."""
        self._recent.append(level)
        noise, voice = min(self._recent), sorted(self._loud)[len(self._loud) // 2] if self._loud else 0
        is_speaking = len(self._loud) == self._loud.maxlen  # A bang is over sooner.
        if level > max(AUDIBLE, OVER_NOISE * noise, self._UNDER_VOICE * voice if is_speaking else 0):
            self._loud.append(level)
            self._quiet_count = 0
            return False
        self._quiet_count += 1
        ending = self._ENDING_SECONDS if voice > self._CLEAR * noise else self._ENDING_IN_NOISE_SECONDS
        if self._quiet_count < ending * FRAMES_PER_SECOND:
            return False
        was_long_enough = len(self._loud) >= self._SHORTEST_SECONDS * FRAMES_PER_SECOND
        self._loud.clear()
        return was_long_enough
