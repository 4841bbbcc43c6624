"""What `tasklib run` writes to standard output."""

import argparse
import json
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

from tasklib.cli.outputs import Outputs
from tasklib.cli.table import as_csv
from tasklib.cli.terminal import clear_bar, printable
from tasklib.results import Result, SpeechResult

STANDARD_OUTPUT = "-"


class Report:
    """A table's columns are known only at the end, so it is written as the `with` block is left."""

    def __init__(self, arguments: argparse.Namespace, outputs: Outputs | None = None) -> None:
        self._is_json = arguments.json
        self._is_brief = not arguments.max_results
        self._csv: str | None = getattr(arguments, "csv", None)
        self._outputs = outputs
        self._rows: list[dict[str, object]] = []
        if outputs and self._csv and self._csv != STANDARD_OUTPUT:
            outputs.claim("csv", Path(self._csv))

    def result(self, inputs: Sequence[Any], result: Result, time: float | None = None) -> None:
        """`time` is that of a video's frame."""
        clear_bar()
        timing = {} if time is None else {"time": time}
        if self._csv:
            self._rows += [_columns(inputs) | timing | row for row in result.to_rows() or [{}]]
            return
        if self._is_json:
            print(json.dumps(_naming(inputs) | timing | result.to_dict()), flush=True)
            return
        if isinstance(result, SpeechResult):  # One line for each input, as it would be piped on.
            name = _naming(inputs).get("input")
            print(printable(f"{name}: {result.text}" if name else result.text), flush=True)
            return
        title = str(inputs[0]) if time is None else f"{inputs[0]} at {time:.2f} s"
        lines = [title, *self._describe(result)]
        print(*(printable(" ".join(text.splitlines())) for text in lines), sep="\n  ", flush=True)

    def failure(self, inputs: Sequence[Any], error: Exception) -> None:
        if self._csv:
            self._rows.append(_columns(inputs) | {"error": str(error)})
        if self._is_json:  # Each line of the output still belongs to the input in the same place.
            print(json.dumps(_naming(inputs) | {"error": {"name": type(error).__name__, "message": str(error)}}))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        """After a failure or Ctrl-C, the table holds what was done, unless it would replace a whole one."""
        if self._csv == STANDARD_OUTPUT:
            sys.stdout.buffer.write(as_csv(self._rows).encode(errors="replace"))
        elif self._csv and self._outputs and (not failure or (self._rows and not Path(self._csv).is_file())):
            # Excel takes a file for UTF-8 only if it starts with that mark.
            self._outputs.write(Path(self._csv), as_csv(self._rows).encode("utf-8-sig", errors="replace"))

    def _describe(self, result: Result) -> list[str]:
        shown = islice(result._rows(), result._BRIEF_ROWS if self._is_brief else None)
        if rows := [row.text if row.share is None else f"{row.share:6.1%}  {row.text}" for row in shown]:
            return rows
        picture = result._picture()
        return ["nothing found" if picture is None else f"{picture.shape[1]}x{picture.shape[0]} (--draw saves it)"]


def _columns(inputs: Sequence[Any]) -> dict[str, object]:
    question = {"question": inputs[0]} if len(inputs) > 1 else {}
    return {**question, "input": str(inputs[-1])}


def _naming(inputs: Sequence[Any]) -> dict[str, object]:
    """Only the files of a folder, which the caller did not list, need naming."""
    return {"input": str(inputs[-1])} if isinstance(inputs[-1], Path) else {}
