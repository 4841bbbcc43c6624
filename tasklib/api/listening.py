"""Following one sound as it comes, for `stream` and `watch`."""

from collections.abc import AsyncGenerator, Callable, Iterable, Mapping
from contextlib import AbstractContextManager, aclosing
from typing import Any, Generic

from tasklib.inputs.resampler import Resampler
from tasklib.inputs.sounds import open_sound
from tasklib.processing.audio.cutting import Piece
from tasklib.tasks.pipeline import Pipeline, R_co


class Listener(Generic[R_co]):
    """It yields each result with the time, in seconds, at which its first segment begins."""

    def __init__(
        self, pipeline: Pipeline[R_co], options: Mapping[str, Any], running: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._hearing = pipeline.start_hearing()
        self._rate = pipeline.recipe.sound.model_rate or 0
        self._given_rate = options["sample_rate"]
        self._options = {name: value for name, value in options.items() if name not in ("sample_rate", "on_progress")}
        self._running = running
        self._resampler = Resampler(self._rate, self._rate)

    async def hear(self, source: object) -> AsyncGenerator[tuple[R_co, float], None]:
        """Take the sound's next part, in any form that `predict` takes, or a microphone."""
        sound, cutter = await open_sound(source, self._rate, self._given_rate), self._hearing.cutter
        async with aclosing(sound.chunks) as chunks:
            async for chunk in chunks:
                pieces: list[Piece] = []
                if sound.rate != self._resampler.source_rate:
                    pieces += cutter.add(self._resampler.finish())
                    self._resampler = Resampler(sound.rate, self._rate)
                pieces += cutter.add(self._resampler.add(chunk))
                async for timed in self._results(pieces):
                    yield timed

    def finish(self) -> AsyncGenerator[tuple[R_co, float], None]:
        cutter = self._hearing.cutter
        return self._results([*cutter.add(self._resampler.finish()), *cutter.finish()])

    async def _results(self, pieces: Iterable[Piece]) -> AsyncGenerator[tuple[R_co, float], None]:
        for piece in pieces:
            with self._running():
                result: Any = await self._hearing.predict(piece, **self._options)
            if result is not None:
                yield result, result.segments[0].start
