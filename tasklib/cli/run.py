"""`tasklib run`: a task on pictures, texts or sounds."""

import argparse
from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import tasklib
from tasklib import InputError, Task
from tasklib.cli.flags import DRAW_FLAGS, FLAGS, add_flags, given_options
from tasklib.cli.inputs import calls, is_video, least_words
from tasklib.cli.outputs import check_writable, targets
from tasklib.cli.report import STANDARD_OUTPUT, Report
from tasklib.cli.terminal import EXIT_CODES, clear_bar, complain, show_bar
from tasklib.drawing import SUFFIXES, on_white
from tasklib.errors import listed
from tasklib.host.files import is_url
from tasklib.host.native import media
from tasklib.host.native.cache import write_whole
from tasklib.host.native.video import VideoWriter
from tasklib.tasks import pipeline_class

_EXAMPLES = """examples:
  tasklib run object-detection photo.jpg --model BlazeFace --draw faces.png
  tasklib run pose-landmarks dance.mp4 --draw skeleton.mp4
  tasklib run image-classification photos/ --json
  tasklib run nl-classification --labels billing,delivery,praise < messages.txt
  tasklib run question-and-answer "Who built it?" < passage.txt
  tasklib run speech-recognition talk.mp3 --srt talk.srt
"""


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
    parser.add_argument("--runtime", metavar="NAME", help="TFLite, ONNX or Remote, where the model does not tell")
    add_flags(parser)


def with_late_inputs(parser: argparse.ArgumentParser, arguments: Sequence[str] | None) -> argparse.Namespace:
    """Parse the arguments. argparse alone would refuse the inputs that follow an option."""
    parsed, rest = parser.parse_known_args(arguments)
    separator = rest.index("--") if "--" in rest else len(rest)
    before, after = rest[:separator], rest[separator + 1 :]
    if rest and ("inputs" not in parsed or any(word.startswith("--") for word in before)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    table = getattr(parsed, "csv", None)
    if table and table != STANDARD_OUTPUT and not table.lower().endswith(".csv"):  # It is an input that follows --csv.
        parsed.inputs, parsed.csv = [*parsed.inputs, table], STANDARD_OUTPUT
    if rest:
        parsed.inputs += before + after
    return parsed


async def _run(arguments: argparse.Namespace) -> int:
    pipeline = pipeline_class(Task(arguments.task))
    if len(arguments.inputs) < least_words(pipeline.INPUTS):
        arguments.usage_error(f"{arguments.task} needs its {list(pipeline.INPUTS)[len(arguments.inputs)]}")
    ends_in_picture = list(pipeline.INPUTS.values())[-1] == "picture"
    _check_flags(arguments, ends_in_picture)
    jobs = calls(pipeline.INPUTS, arguments.inputs)
    varying = [inputs[-1] for inputs in jobs]
    _check_drawable(arguments, varying)
    files = zip(*(targets(arguments, flag, varying) for flag in ("draw", "srt", "vtt")), strict=True)
    if arguments.csv not in (None, STANDARD_OUTPUT):
        check_writable(arguments, "csv", [Path(arguments.csv)], varying)

    status = 0
    async with await _load(arguments) as model:
        with closing(Report(arguments)) as report:
            for done, (inputs, (drawing, srt, vtt)) in enumerate(zip(jobs, files, strict=True)):
                show_bar(tasklib.Progress(f"input {done + 1} of {len(jobs)}", done, len(jobs)))
                try:
                    if ends_in_picture and is_video(inputs[-1]):
                        await _run_on_video(model, inputs, drawing, arguments, report)
                    else:
                        report.result(inputs, await _run_once(model, inputs, drawing, srt, vtt, arguments))
                except InputError as error:
                    status = complain(error, FLAGS | DRAW_FLAGS)
                    report.failure(inputs, error)
    return status


async def _run_once(
    model: tasklib.Model[Any],
    inputs: Sequence[Any],
    drawing: Path | None,
    srt: Path | None,
    vtt: Path | None,
    arguments: argparse.Namespace,
) -> Any:
    progress: dict[str, Any] = {"on_progress": show_bar} if "on_progress" in model._defaults else {}
    result = await model.predict(*inputs, **progress)
    if drawing:
        (await tasklib.draw(result, inputs[-1], **given_options(arguments, DRAW_FLAGS))).save(drawing)
    if srt:
        write_whole(srt, result.to_srt().encode())
    if vtt:
        write_whole(vtt, result.to_vtt().encode())
    return result


async def _run_on_video(
    model: tasklib.Model[Any],
    inputs: Sequence[Any],
    drawing: Path | None,
    arguments: argparse.Namespace,
    report: Report,
) -> None:
    [video] = inputs
    duration = None if is_url(video) else media.duration_of(Path(video), Path(video).name, "video")
    with VideoWriter(drawing) if drawing else nullcontext() as writer:
        async for frame in model.watch(video):
            assert frame.time is not None
            if writer:
                drawn = await tasklib.draw(frame.result, frame.picture, **given_options(arguments, DRAW_FLAGS))
                writer.write(on_white(drawn.pixels), frame.time)
            if arguments.json or arguments.csv or not writer:
                report.result(inputs, frame.result, frame.time)
            if duration:
                show_bar(tasklib.Progress(video, round(1000 * frame.time), round(1000 * duration)))
    clear_bar()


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
        arguments.usage_error("--color, --line-width and --background go with --draw")
    if (arguments.srt or arguments.vtt) and arguments.task != Task.SPEECH_RECOGNITION:
        arguments.usage_error("--srt and --vtt are for speech-recognition")


def _check_drawable(arguments: argparse.Namespace, pictures: Sequence[str | Path]) -> None:
    for picture in pictures if arguments.draw else ():
        if arguments.draw.suffix.lower() not in ((".mp4", ".mov", ".mkv") if is_video(picture) else SUFFIXES):
            arguments.usage_error("--draw takes a name that ends in .png or .jpg, and for a video in .mp4")
