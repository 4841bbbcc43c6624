"""One stream of pictures, texts or sound: what a task remembers of it, and the frames that it gives."""

from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic

from tasklib.api.batches import Call
from tasklib.api.runner import Runner
from tasklib.core.geometry import Moment
from tasklib.tasks.pipeline import R_co


@dataclass(frozen=True, eq=False)
class Frame(Generic[R_co]):
    """What `watch` yields."""

    result: R_co
    picture: Any = field(repr=False)
    """An RGB array from a file, an iterable's own item, or in a browser an ImageBitmap that lasts until the next."""
    time: float | None
    """In seconds. An iterable of images has none. The frames of audio have a time, and no image."""


class Stream(Generic[R_co]):
    """It gives a frame for each item, without its picture. `is_long` lets short calls pass its own."""

    def __init__(self, runner: Runner[R_co], given: Mapping[str, Any], *, is_long: bool = False) -> None:
        self._runner, self._options, self._is_long = runner, runner.options(given), is_long
        self._predict_frame = runner.pipeline.start_stream()

    async def push(self, item: Call, moment: Moment) -> AsyncGenerator[Frame[R_co], None]:
        """Take the arguments of one `predict`. One that is not usable raises `InputError`, and the stream goes on."""
        with self._runner.running(item, is_long=self._is_long):
            if self._predict_frame:
                result = await self._predict_frame(moment, *item, **self._options)
            else:
                result = await self._runner.pipeline.predict(*item, **self._options)
        yield Frame(result, None, moment.time)

    async def finish(self) -> list[Frame[R_co]]:
        """Return the frames that were waiting for more."""
        return []


def open_stream(runner: Runner[R_co], given: Mapping[str, Any], *, is_long: bool = False) -> Stream[R_co]:
    if "sound" not in runner.input_kinds:
        return Stream(runner, given, is_long=is_long)
    from tasklib.api.listening import SoundStream  # Only a page with a task for sound has this module.

    return SoundStream(runner, given)
