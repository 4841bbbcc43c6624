"""How the commands put a result: for people to read, as a line of JSON, or as the rows of a table."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal, Self

from tasklib.cli.terminal import clear_bar, printable
from tasklib.results import Result, SpeechResult

Entry = str | list[dict[str, object]]


@dataclass(frozen=True)
class Style:
    form: Literal["text", "json", "csv"]
    is_brief: bool

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> Self:
        is_table = getattr(arguments, "csv", None)
        return cls("csv" if is_table else "json" if arguments.json else "text", is_brief=not arguments.max_results)

    def result(self, inputs: Sequence[Any], result: Result, time: float | None = None) -> Entry:
        """`time` is that of a video's frame."""
        timing = {} if time is None else {"time": time}
        if self.form == "csv":
            first = _columns(inputs) | timing
            return [first | row for row in result.to_rows() or [{}]]
        if self.form == "json":
            return json.dumps(_naming(inputs) | timing | result.to_dict()) + "\n"
        if isinstance(result, SpeechResult):  # One line for each input, as it would be piped on.
            name = _naming(inputs).get("input")
            return printable(f"{name}: {result.text}" if name else result.text) + "\n"
        title = str(inputs[0]) if time is None else f"{inputs[0]} at {time:.2f} s"
        return "\n  ".join(printable(" ".join(text.splitlines())) for text in [title, *self._describe(result)]) + "\n"

    def failure(self, inputs: Sequence[Any], error: Exception) -> Entry:
        if self.form == "csv":
            return [_columns(inputs) | {"error": str(error)}]
        if self.form == "json":  # Each line of the output still belongs to the input in the same place.
            return json.dumps(_naming(inputs) | {"error": {"name": type(error).__name__, "message": str(error)}}) + "\n"
        return ""

    def _describe(self, result: Result) -> list[str]:
        shown = islice(result._rows(), result._BRIEF_ROWS if self.is_brief else None)
        if rows := [row.text if row.share is None else f"{row.share:6.1%}  {row.text}" for row in shown]:
            return rows
        picture = result._picture()
        return ["nothing found" if picture is None else f"{picture.shape[1]}x{picture.shape[0]} (--draw saves it)"]


def show(entry: Entry) -> None:
    clear_bar()
    print(entry, end="", flush=True)


def _columns(inputs: Sequence[Any]) -> dict[str, object]:
    question = {"question": inputs[0]} if len(inputs) > 1 else {}
    return {**question, "input": str(inputs[-1])}


def _naming(inputs: Sequence[Any]) -> dict[str, object]:
    """Only the files of a folder, which the caller did not list, need naming."""
    return {"input": str(inputs[-1])} if isinstance(inputs[-1], Path) else {}
