"""The `tasklib` command."""

import argparse
import asyncio
import json
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import tasklib
from tasklib.inspection import describe_file
from tasklib.results import Result

_SHOWN_CLASSES = 5


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


_FLAGS: dict[str, dict[str, Any]] = {
    "model": {"metavar": "M", "help": "a built-in model's name, a path or a URL (default: the task's first)"},
    "runtime": {"metavar": "R", "help": "the runtime, where it does not follow from the model"},
    "labels": {"metavar": "FILE", "help": "class names, for a model that packs none"},
    "vocab": {"metavar": "FILE", "help": "tokens, for a text model that packs none"},
    "mean": {"metavar": "X", "type": numbers, "help": "taken from pixels of 0..255: X or R,G,B"},
    "std": {"metavar": "X", "type": numbers, "help": "what then divides them"},
    "max_results": {"metavar": "N", "type": int, "help": "keep the best N"},
    "score_threshold": {"metavar": "P", "type": float, "help": "drop scores below P"},
    "threshold": {"metavar": "P", "type": float, "help": "the probability that a sentiment must pass"},
    "allowlist": {"metavar": "NAME", "action": "append", "help": "keep only this class; may be repeated"},
    "denylist": {"metavar": "NAME", "action": "append", "help": "drop this class; may be repeated"},
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 0 when all went well, 1 when a model or an input failed, and 2 for wrong usage."""
    parsed = _parser().parse_args(arguments)
    try:
        status: int = asyncio.run(parsed.command(parsed))
    except tasklib.TasklibError as error:
        return _complain(error)
    except KeyboardInterrupt:
        return 130
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tasklib", description="Run ready-made ML tasks.")
    parser.add_argument("--version", action="version", version=f"tasklib {tasklib.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="run a task on pictures or texts")
    run.set_defaults(command=_run)
    run.add_argument("task", metavar="TASK", choices=[task.value for task in tasklib.Task], help="%(choices)s")
    run.add_argument("inputs", metavar="INPUT", nargs="+", help="a picture's path or URL, or a text")
    run.add_argument("--json", action="store_true", help="print one line of JSON for each input")
    for name, settings in _FLAGS.items():
        run.add_argument(_flag(name), **settings)

    inspect = commands.add_parser("inspect", help="print a model's signature and metadata, or a tensor")
    inspect.set_defaults(command=_inspect)
    inspect.add_argument("model", metavar="MODEL", help="a model's path or URL, or a tensor's (.npy, .pb)")
    return parser


async def _inspect(arguments: argparse.Namespace) -> int:
    print(*await describe_file(arguments.model), sep="\n")
    return 0


async def _run(arguments: argparse.Namespace) -> int:
    options = {name: value for name in _FLAGS if (value := getattr(arguments, name)) is not None}
    status = 0
    async with await tasklib.load(arguments.task, **options) as model:
        for item in arguments.inputs:
            try:
                result = await model.predict(item)
            except tasklib.InputError as error:
                status = _complain(error)
                if arguments.json:  # So that line N still belongs to input N.
                    print(json.dumps({"error": {"name": type(error).__name__, "message": str(error)}}))
                continue
            if arguments.json:
                print(json.dumps(result.to_dict()))
            else:
                print(item, *_describe(result, arguments.max_results or _SHOWN_CLASSES), sep="\n  ")
    return status


def _describe(result: Result, shown: int) -> Iterator[str]:
    match result:
        case tasklib.ClassificationResult(classes):
            yield from (f"{found.score:6.1%}  {found.class_name}" for found in classes[:shown])
        case tasklib.DetectionResult(objects):
            for found in objects:
                left, top, width, height = map(round, vars(found.bounding_box).values())
                yield f"{found.score:6.1%}  {found.class_name}, {width}x{height} at ({left}, {top})"
        case tasklib.SegmentationResult(mask=mask, labels=labels):
            shares = sorted(zip(np.bincount(mask.ravel()) / mask.size, labels, strict=False), reverse=True)
            yield from (f"{share:6.1%}  {label}" for share, label in shares if share)
        case tasklib.SentimentResult(sentiments):
            verdicts = {True: "yes", False: "no", None: "unsure"}
            for label, sentiment in sentiments.items():
                yield f"{sentiment.probabilities[1]:6.1%}  {label}: {verdicts[sentiment.result]}"


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _complain(error: tasklib.TasklibError) -> int:
    message = str(error)
    for name in _FLAGS:
        message = message.replace(f"`{name}`", _flag(name))
    print(f"tasklib: {message}", file=sys.stderr)
    return 1
