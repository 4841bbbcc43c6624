"""One input of `tasklib run`: running it, writing its own files, and saying what was found."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import ExitStack, aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import tasklib
from tasklib import InputError
from tasklib.api.drawing import on_white
from tasklib.api.model import runner_of
from tasklib.cli import outputs
from tasklib.cli.entries import Entry, Style
from tasklib.core.content import named
from tasklib.core.locations import is_url
from tasklib.host.interface import OnProgress
from tasklib.host.native import media
from tasklib.host.native.video import VideoWriter
from tasklib.inputs.files import as_media, read_input


@dataclass(frozen=True)
class Job:
    """The arguments of one call, and the files that its result goes to."""

    inputs: Sequence[Any]
    is_video: bool
    drawing: Path | None
    srt: Path | None
    vtt: Path | None


Outcome = Entry | InputError


@dataclass(frozen=True)
class Routine:
    """What is done with each job, in whichever process."""

    style: Style
    draw_options: Mapping[str, Any]

    async def outcomes(
        self, model: tasklib.Model[Any], job: Job, on_progress: OnProgress | None = None
    ) -> AsyncGenerator[Outcome, None]:
        """Yield an entry, or one for each frame. An input that is not usable ends in its error."""
        try:
            if job.is_video:
                async with aclosing(self._on_video(model, job, on_progress)) as entries:
                    async for entry in entries:
                        yield entry
            else:
                yield await self._once(model, job, on_progress)
        except InputError as error:
            yield error

    async def _once(self, model: tasklib.Model[Any], job: Job, on_progress: OnProgress | None) -> Entry:
        progress: dict[str, Any] = {"on_progress": on_progress} if "on_progress" in runner_of(model).defaults else {}
        result = await model.predict(*job.inputs, **progress)
        if job.drawing:
            drawn = await tasklib.draw(result, job.inputs[-1], **self.draw_options)
            outputs.write(job.drawing, drawn._encoded(job.drawing.suffix or ".png"))
        if job.srt:
            outputs.write(job.srt, result.to_srt().encode())
        if job.vtt:
            outputs.write(job.vtt, result.to_vtt().encode())
        return self.style.result(job.inputs, result)

    async def _on_video(
        self, model: tasklib.Model[Any], job: Job, on_progress: OnProgress | None
    ) -> AsyncGenerator[Entry, None]:
        [video] = job.inputs
        original = await _readable_twice(video) if job.drawing else None
        duration = None if is_url(str(video)) else media.duration_of(Path(video), Path(video).name)
        with ExitStack() as stack:
            writer = None
            if job.drawing:
                file = stack.enter_context(outputs.writing(job.drawing))
                writer = stack.enter_context(VideoWriter(file, job.drawing.suffix or ".mp4", original))
            async for frame in model.watch(original or video):
                assert frame.time is not None
                if writer:
                    drawn = await tasklib.draw(frame.result, frame.picture, **self.draw_options)
                    writer.write(on_white(drawn.pixels), frame.time)
                if self.style.form != "text" or not writer:
                    yield self.style.result(job.inputs, frame.result, frame.time)
                if duration and on_progress:
                    on_progress(tasklib.Progress(str(video), round(1000 * frame.time), round(1000 * duration)))


async def _readable_twice(video: str | Path) -> Path | bytes:
    """Its frames and its audio are read apart, which an address or a pipe does not allow."""
    source = await as_media(video)
    if isinstance(source, Path) and source.is_fifo():
        source = named(bytes(await read_input(source)), source.name)
    return cast("Path | bytes", source)
