"""Following one sound as it comes, for `stream` and `watch`."""

from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import aclosing
from typing import Any

from tasklib.api.batches import Call
from tasklib.api.runner import Runner
from tasklib.api.stream import Frame, Stream
from tasklib.core.geometry import Moment
from tasklib.inputs.resampler import Resampler
from tasklib.inputs.sounds import open_sound
from tasklib.processing.audio.cutting import Piece
from tasklib.tasks.pipeline import R_co


class SoundStream(Stream[R_co]):
    """It gives a frame for each window or utterance, with the time at which its first segment begins."""

    def __init__(self, runner: Runner[R_co], given: Mapping[str, Any]) -> None:
        super().__init__(runner, given)
        self._hearing = runner.pipeline.start_hearing()
        self._rate = runner.pipeline.recipe.sound.model_rate or 0
        self._resampler = Resampler(self._rate, self._rate)
        self._given_rate = self._options.pop("sample_rate")
        self._options.pop("on_progress", None)

    async def push(self, item: Call, moment: Moment) -> AsyncGenerator[Frame[R_co], None]:
        """Take the sound's next part, in any form that `predict` takes, or a microphone."""
        sound, cutter = await open_sound(item[0], self._rate, self._given_rate), self._hearing.cutter
        async with aclosing(sound.chunks) as chunks:
            async for chunk in chunks:
                pieces: list[Piece] = []
                if sound.rate != self._resampler.source_rate:
                    pieces += cutter.add(self._resampler.finish())
                    self._resampler = Resampler(sound.rate, self._rate)
                pieces += cutter.add(self._resampler.add(chunk))
                async for frame in self._frames(pieces):
                    yield frame

    async def finish(self) -> list[Frame[R_co]]:
        cutter = self._hearing.cutter
        return [frame async for frame in self._frames([*cutter.add(self._resampler.finish()), *cutter.finish()])]

    async def _frames(self, pieces: Iterable[Piece]) -> AsyncGenerator[Frame[R_co], None]:
        for piece in pieces:
            with self._runner.running():
                result: Any = await self._hearing.predict(piece, **self._options)
            if result is not None:
                yield Frame(result, None, result.segments[0].start)
