"""`tasklib index`: an index that is kept in a file."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tasklib
from tasklib import InputError, Task
from tasklib.api.model import runner_of
from tasklib.cli.entries import Style, show
from tasklib.cli.flags import FLAGS, add_flags, given_options
from tasklib.cli.inputs import calls
from tasklib.cli.locks import locked
from tasklib.cli.terminal import EXIT_CODES, clear_bar, complain, remark, show_bar
from tasklib.core.writing import whole_file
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
    add("--label", metavar="NAME", help="the class of what is added, removed or searched")
    add("--name", metavar="NAME", help="the name of what is added or removed; by default an item's own text or path")
    add("--json", action="store_true", help="print one line of JSON for each input")
    add_flags(parser, ["model", "file", "num_threads", "max_results", "score_threshold", *_embedder_options()])


def _embedder_options() -> list[str]:
    return [name for task in (Task.TEXT_EMBEDDING, Task.IMAGE_EMBEDDING) for name in pipeline_class(task).LOAD_OPTIONS]


async def _index(arguments: argparse.Namespace) -> int:
    path: Path = arguments.path
    saved = _saved(path, may_be_new=arguments.action == "add")
    options = given_options(arguments)
    limits: dict[str, Any] = {name: options.pop(name) for name in ("max_results", "score_threshold") if name in options}
    async with await tasklib.load(arguments.task, on_progress=show_bar, **options) as embedder:
        index = tasklib.Index(embedder, saved)  # If it is another embedder's, that is said before the slow work.
        if arguments.action == "remove":
            with _changing(path, embedder) as index:
                count = index.remove(map(_position, arguments.inputs), label=arguments.label, name=arguments.name)
            clear_bar()
            print(f"Removed {count}. The index holds {len(index)}.")
            return 0
        given = [item for (item,) in calls(pipeline_class(Task(arguments.task)).INPUTS, arguments.inputs)]
        items = [item for item in given if str(item).strip()]
        if len(items) < len(given):
            remark(f"Left out {len(given) - len(items)} blank of the {len(given)} rows.")
        if arguments.action == "add":
            return await _add(path, embedder, items, arguments.label, arguments.name)
        limits |= {"label": arguments.label} if arguments.action == "search" else {}
        style, ask, status = Style.of(arguments), getattr(index, arguments.action), 0
        for item in items:
            try:
                show(style.result([item], await ask(item, **limits)))
            except InputError as error:
                status = complain(error, FLAGS)
                show(style.failure([item], error))
        return status


async def _add(path: Path, embedder: tasklib.Model[Any], items: list[Any], label: str | None, name: str | None) -> int:
    """An item that is not usable is named, and the others are added."""
    role: dict[str, Any] = {"role": "document"} if "role" in runner_of(embedder).defaults else {}
    outcomes = await embedder.predict_batch(items, on_error="return", on_progress=show_bar, **role)
    names, results, status = [], [], 0
    for item, outcome in zip(items, outcomes, strict=True):
        if isinstance(outcome, InputError):
            status = complain(InputError(f"Left out {str(item)[:80]!r}. {outcome}"), FLAGS)
        else:
            names.append(name or str(item))
            results.append(outcome)
    with _changing(path, embedder) as index:
        await index.add(results, label=label, name=names)
    clear_bar()
    print(f"Added {len(results)}. The index holds {len(index)}.")
    return status


@contextmanager
def _changing(path: Path, embedder: tasklib.Model[Any]) -> Iterator[tasklib.Index]:
    """Open the index as it is now, since another command may have changed it, and save it after the block."""
    with locked(path):
        index = tasklib.Index(embedder, _saved(path, may_be_new=True))
        yield index
        with whole_file(path) as file:
            file.write(index.save())


def _saved(path: Path, may_be_new: bool) -> bytes | None:
    return None if may_be_new and not path.exists() else path.read_bytes()


def _position(word: str) -> int:
    if not word.isdecimal():
        raise InputError(f"{word!r} is not a position. A search shows each item's after #.")
    return int(word)
