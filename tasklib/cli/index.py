"""`tasklib index`: an index that is kept in a file."""

import argparse
from pathlib import Path
from typing import Any

import tasklib
from tasklib import InputError, Task
from tasklib.cli.flags import add_flags, given_options
from tasklib.cli.inputs import calls
from tasklib.cli.report import Report
from tasklib.cli.terminal import EXIT_CODES, clear_bar, show_bar
from tasklib.host.native.cache import write_whole
from tasklib.tasks import pipeline_class

_EXAMPLES = """examples:
  tasklib index text-embedding faq.index add < questions.txt
  tasklib index text-embedding faq.index search "money back" --max-results 3
  tasklib index image-embedding pets.index add cats/ --label cat
  tasklib index image-embedding pets.index classify photo.jpg
"""


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "index",
        help="search texts or pictures by meaning, or classify them by examples",
        usage="tasklib index TASK FILE ACTION [INPUT ...] [options]",
        epilog=f"{_EXAMPLES}\n{EXIT_CODES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=_index)
    add = parser.add_argument
    add("task", metavar="TASK", choices=[Task.TEXT_EMBEDDING.value, Task.IMAGE_EMBEDDING.value], help="%(choices)s")
    add("path", metavar="FILE", type=Path, help="the index; add makes it if it is not there")
    add("action", metavar="ACTION", choices=["add", "remove", "search", "classify"], help="%(choices)s")
    add("inputs", metavar="INPUT", nargs="*", help="texts or pictures, as for run; for remove, positions")
    add("--label", metavar="NAME", help="the class of what is added or removed")
    add("--json", action="store_true", help="print one line of JSON for each input")
    add_flags(parser, ["model", "file", "num_threads", "max_results", "score_threshold", *_embedder_options()])


def _embedder_options() -> list[str]:
    return [name for task in (Task.TEXT_EMBEDDING, Task.IMAGE_EMBEDDING) for name in pipeline_class(task).LOAD_OPTIONS]


async def _index(arguments: argparse.Namespace) -> None:
    path: Path = arguments.path
    saved = _saved(path, may_be_new=arguments.action == "add")
    options = given_options(arguments)
    limits = {name: options.pop(name) for name in ("max_results", "score_threshold") if name in options}
    async with await tasklib.load(arguments.task, on_progress=show_bar, **options) as embedder:
        index = tasklib.Index(embedder, saved)
        if arguments.action == "remove":
            done = f"Removed {index.remove(map(_position, arguments.inputs), label=arguments.label)}."
        else:
            items = [item for (item,) in calls(pipeline_class(Task(arguments.task)).INPUTS, arguments.inputs)]
            if arguments.action != "add":
                report, ask = Report(arguments), getattr(index, arguments.action)
                for item in items:
                    report.result([item], await ask(item, **limits))
                return
            await index.add(items, label=arguments.label, name=list(map(str, items)), on_progress=show_bar)
            done = f"Added {len(items)}."
    write_whole(path, index.save())
    clear_bar()
    print(f"{done} The index holds {len(index)}.")


def _saved(path: Path, may_be_new: bool) -> bytes | None:
    return None if may_be_new and not path.exists() else path.read_bytes()


def _position(word: str) -> int:
    if not word.isdecimal():
        raise InputError(f"{word!r} is not a position. A search shows each item's after #.")
    return int(word)
