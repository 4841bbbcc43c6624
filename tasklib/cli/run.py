"""`tasklib run`: from its arguments to a job for each picture, text or sound."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tasklib import InputError, Task
from tasklib.api.drawing import SUFFIXES
from tasklib.cli.file_kinds import is_video
from tasklib.cli.flags import DRAW_FLAGS, add_flags, given_options
from tasklib.cli.inputs import calls, least_words
from tasklib.cli.jobs import Job
from tasklib.cli.outputs import Outputs
from tasklib.cli.running import STANDARD_OUTPUT, run_jobs, table_path
from tasklib.cli.terminal import EXIT_CODES
from tasklib.core.locations import is_url
from tasklib.core.writing import is_stream
from tasklib.host.native.video import CONTAINERS
from tasklib.sync.waiting import wait
from tasklib.tasks import pipeline_class, result_type
from tasklib.tasks.pipeline import InputKind

_EXAMPLES = """examples:
  tasklib run object-detection photo.jpg --model BlazeFace --draw faces.png
  tasklib run pose-landmarks dance.mp4 --draw skeleton.mp4
  tasklib run image-classification photos/ --csv classes.csv --resume --jobs 4
  tasklib run object-detection in.mp4 --model BlazeFace --tiles --hide blur --draw out.mp4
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
    parser.add_argument("task", metavar="TASK", type=_task, help=", ".join(Task))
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
    parser.add_argument("--resume", action="store_true", help="skip the inputs that the file of --csv has already")
    parser.add_argument("--jobs", metavar="N", type=int, default=1, help="run the inputs in this many processes")
    parser.add_argument("--force", action="store_true", help="also replace files that tasklib did not write")
    parser.add_argument("--runtime", metavar="NAME", help="TFLite, ONNX or Remote, where the model does not tell")
    add_flags(parser)


def _task(name: str) -> str:
    try:
        return Task(name).value
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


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


def _run(arguments: argparse.Namespace) -> int:
    kinds = pipeline_class(Task(arguments.task)).INPUTS
    if len(arguments.inputs) < least_words(kinds):
        arguments.usage_error(f"{arguments.task} needs its {list(kinds)[len(arguments.inputs)]}")
    *_, kind = kinds.values()
    _check_flags(arguments, kind == "picture")
    return run_jobs(arguments, wait(_jobs(arguments, calls(kinds, arguments.inputs), kind)), kind)


async def _jobs(arguments: argparse.Namespace, all_inputs: Sequence[Sequence[Any]], kind: InputKind) -> list[Job]:
    """Every file that will be written is claimed here, before any input is run."""
    items = [inputs[-1] for inputs in all_inputs]
    if arguments.jobs > 1 and len(items) > 1:
        files = [arguments.draw, arguments.srt, arguments.vtt, *(items if kind != "text" else ())]
        if any(file and not is_url(str(file)) and is_stream(Path(file)) for file in files):
            arguments.usage_error("the processes of --jobs cannot share a pipe")
    outputs = Outputs(arguments, items)
    are_videos = [kind == "picture" and await is_video(item) for item in items]
    drawings = outputs.claim_each("draw", _drawing_suffixes(arguments, are_videos))
    subtitles = [outputs.claim_each(flag, [None] * len(items)) for flag in ("srt", "vtt")]
    if path := table_path(arguments):
        outputs.claim("csv", path)
    return list(map(Job, all_inputs, are_videos, drawings, *subtitles))


def _check_flags(arguments: argparse.Namespace, takes_pictures: bool) -> None:
    if arguments.jobs < 1:
        arguments.usage_error("--jobs takes a number above 0")
    if arguments.resume and not table_path(arguments):
        arguments.usage_error("--resume goes with --csv FILE.csv")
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
