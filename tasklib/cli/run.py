"""`tasklib run`: a task on pictures, texts or sounds."""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import tasklib
from tasklib import InputError, Task
from tasklib.api.drawing import SUFFIXES, on_white
from tasklib.api.model import runner_of
from tasklib.cli.file_kinds import is_video
from tasklib.cli.flags import DRAW_FLAGS, FLAGS, add_flags, given_options
from tasklib.cli.inputs import calls, least_words
from tasklib.cli.outputs import Outputs
from tasklib.cli.report import STANDARD_OUTPUT, Report
from tasklib.cli.terminal import EXIT_CODES, clear_bar, complain, show_bar
from tasklib.core.content import named
from tasklib.core.errors import listed
from tasklib.core.locations import is_url
from tasklib.core.writing import is_stream
from tasklib.host.native import media
from tasklib.host.native.video import CONTAINERS, VideoWriter
from tasklib.inputs.files import as_media, read_input
from tasklib.tasks import pipeline_class, result_type

_EXAMPLES = """examples:
  tasklib run object-detection photo.jpg --model BlazeFace --draw faces.png
  tasklib run pose-landmarks dance.mp4 --draw skeleton.mp4
  tasklib run image-classification photos/ --json
  tasklib run nl-classification --labels billing,delivery,praise < messages.txt
  tasklib run question-and-answer "Who built it?" < passage.txt
  tasklib run speech-recognition talk.mp3 --srt talk.srt
"""


@dataclass(frozen=True)
class _Job:
    """The arguments of one call, and the files that its result goes to."""

    inputs: Sequence[Any]
    is_video: bool
    drawing: Path | None
    srt: Path | None
    vtt: Path | None


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "run",
        help="run a task on pictures, texts or sounds",
        usage="tasklib run TASK [INPUT ...] [options]",
        epilog=f"{_EXAMPLES}\n{EXIT_CODES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=_run, usage_error=parser.error)
    parser.add_argument("task", metavar="TASK", choices=[task.value for task in Task], help="%(choices)s")
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="*",
        help="pictures, videos, sounds, folders or URLs; or texts; or a question and then passages. "
        "With none, or -, texts come from standard input, one a line, and a passage as a whole",
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print one line of JSON for each input")
    output.add_argument(
        "--csv", metavar="FILE.csv", nargs="?", const=STANDARD_OUTPUT, help="print a table, or write it to a file"
    )
    parser.add_argument(
        "--draw", metavar="FILE", type=Path, help="draw the result as .png, .jpg or .mp4; several are numbered"
    )
    parser.add_argument("--srt", metavar="FILE", type=Path, help="write what is said as SubRip subtitles")
    parser.add_argument("--vtt", metavar="FILE", type=Path, help="write it as WebVTT")
    parser.add_argument("--force", action="store_true", help="also replace files that tasklib did not write")
    parser.add_argument("--runtime", metavar="NAME", help="TFLite, ONNX or Remote, where the model does not tell")
    add_flags(parser)


def with_late_inputs(parser: argparse.ArgumentParser, arguments: Sequence[str] | None) -> argparse.Namespace:
    """Parse the arguments. argparse alone would refuse the inputs or names that follow an option."""
    parsed, rest = parser.parse_known_args(arguments)
    separator = rest.index("--") if "--" in rest else len(rest)
    before, after = rest[:separator], rest[separator + 1 :]
    words = getattr(parsed, "inputs", getattr(parsed, "names", None))
    if rest and (words is None or any(word.startswith("--") for word in before)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    table = getattr(parsed, "csv", None)
    if table and table not in (STANDARD_OUTPUT, "/dev/stdout") and not table.lower().endswith(".csv"):
        before, parsed.csv = [table, *before], STANDARD_OUTPUT  # It is an input that follows --csv.
    if words is not None:
        setattr(parsed, "inputs" if "inputs" in parsed else "names", [*words, *before, *after])
    return parsed


async def _run(arguments: argparse.Namespace) -> int:
    pipeline = pipeline_class(Task(arguments.task))
    if len(arguments.inputs) < least_words(pipeline.INPUTS):
        arguments.usage_error(f"{arguments.task} needs its {list(pipeline.INPUTS)[len(arguments.inputs)]}")
    ends_in_picture = list(pipeline.INPUTS.values())[-1] == "picture"
    _check_flags(arguments, ends_in_picture)
    all_inputs = calls(pipeline.INPUTS, arguments.inputs)
    outputs = Outputs(arguments, [inputs[-1] for inputs in all_inputs])
    are_videos = [ends_in_picture and await is_video(inputs[-1]) for inputs in all_inputs]
    drawings = outputs.claim_each("draw", _drawing_suffixes(arguments, are_videos))
    subtitles = [outputs.claim_each(flag, [None] * len(all_inputs)) for flag in ("srt", "vtt")]
    jobs = list(map(_Job, all_inputs, are_videos, drawings, *subtitles))
    report = Report(arguments, outputs)

    status = 0
    async with await _load(arguments) as model:
        with report:
            for done, job in enumerate(jobs):
                show_bar(tasklib.Progress(f"input {done + 1} of {len(jobs)}", done, len(jobs)))
                try:
                    await (_run_on_video if job.is_video else _run_once)(model, job, arguments, outputs, report)
                except InputError as error:
                    status = complain(error, FLAGS | DRAW_FLAGS)
                    report.failure(job.inputs, error)
    return status


async def _run_once(
    model: tasklib.Model[Any], job: _Job, arguments: argparse.Namespace, outputs: Outputs, report: Report
) -> None:
    progress: dict[str, Any] = {"on_progress": show_bar} if "on_progress" in runner_of(model).defaults else {}
    result = await model.predict(*job.inputs, **progress)
    if job.drawing:
        drawn = await tasklib.draw(result, job.inputs[-1], **given_options(arguments, DRAW_FLAGS))
        outputs.write(job.drawing, drawn._encoded(job.drawing.suffix or ".png"))
    if job.srt:
        outputs.write(job.srt, result.to_srt().encode())
    if job.vtt:
        outputs.write(job.vtt, result.to_vtt().encode())
    report.result(job.inputs, result)


async def _run_on_video(
    model: tasklib.Model[Any], job: _Job, arguments: argparse.Namespace, outputs: Outputs, report: Report
) -> None:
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
                drawn = await tasklib.draw(frame.result, frame.picture, **given_options(arguments, DRAW_FLAGS))
                writer.write(on_white(drawn.pixels), frame.time)
            if arguments.json or arguments.csv or not writer:
                report.result(job.inputs, frame.result, frame.time)
            if duration:
                show_bar(tasklib.Progress(str(video), round(1000 * frame.time), round(1000 * duration)))
    clear_bar()


async def _readable_twice(video: str | Path) -> Path | bytes:
    """Its frames and its audio are read apart, which an address or a pipe does not allow."""
    source = await as_media(video)
    if isinstance(source, Path) and source.is_fifo():
        source = named(bytes(await read_input(source)), source.name)
    return cast("Path | bytes", source)


async def _load(arguments: argparse.Namespace) -> tasklib.Model[Any]:
    try:
        return await tasklib.load(
            arguments.task, runtime=arguments.runtime, on_progress=show_bar, **given_options(arguments)
        )
    except tasklib.DownloadError as error:
        native = [entry for entry in tasklib.list_models(arguments.task) if entry.runtime in ("TFLite", "ONNX")]
        others = [entry.name.split(".")[1] for entry in native if entry._variants][1:]
        if arguments.model or not others:
            raise
        raise tasklib.DownloadError(f"{error} Or try `model` {listed(others, 'or')}.") from error


def _check_flags(arguments: argparse.Namespace, takes_pictures: bool) -> None:
    if arguments.draw and not takes_pictures:
        arguments.usage_error("--draw is for pictures and videos")
    if given_options(arguments, DRAW_FLAGS) and not arguments.draw:
        arguments.usage_error("--color, --line-width, --background and --hide go with --draw")
    if arguments.hide is not None and all(it.field != "objects" for it in result_type(Task(arguments.task))._SHAPES):
        arguments.usage_error("--hide is for the tasks that find objects or landmarks")
    if (arguments.srt or arguments.vtt) and arguments.task != Task.SPEECH_RECOGNITION:
        arguments.usage_error("--srt and --vtt are for speech-recognition")


def _drawing_suffixes(arguments: argparse.Namespace, are_videos: Sequence[bool]) -> list[str | None]:
    """Where pictures and videos are mixed, those that --draw's suffix does not suit get the usual one of their kind."""
    path: Path | None = arguments.draw
    if path is None or (is_stream(path) and not path.suffix):
        return [None] * len(are_videos)
    suits = [path.suffix.lower() in (CONTAINERS if is_one else SUFFIXES) for is_one in are_videos]
    if not any(suits):
        arguments.usage_error("--draw takes a name that ends in .png or .jpg, and for a video or animation in .mp4")
    return [None if fits else ".mp4" if is_one else ".png" for fits, is_one in zip(suits, are_videos, strict=True)]
