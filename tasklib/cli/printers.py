"""Where the entries of `tasklib run` go when that is no file: to standard output, or into a pipe."""

from collections.abc import Sequence
from typing import BinaryIO

from tasklib.cli import table
from tasklib.cli.entries import Entry, show
from tasklib.cli.jobs import Job
from tasklib.cli.terminal import clear_bar

_NO_FINDING = {"question", "input", "time", "error"}


class Printer:
    def add(self, job: Job, entry: Entry) -> None:
        show(entry)

    def finish(self, job: Job, *, has_failed: bool) -> None:
        """All of it has been printed."""

    def close(self, *, is_complete: bool) -> None:
        """Nothing is held back."""


class TablePrinter(Printer):
    """A header cannot be taken back, so rows wait for the first finding. Pictures and videos each need one."""

    def __init__(self, stream: BinaryIO, jobs: Sequence[Job], start: bytes = b"") -> None:
        self._stream, self._start = stream, start
        self._unseen = {job.is_video for job in jobs}
        self._waiting: list[table.Row] = []
        self._columns: list[str] = []

    def add(self, job: Job, entry: Entry) -> None:
        assert isinstance(entry, list)
        self._waiting += entry
        if entry[0].keys() - _NO_FINDING:
            self._unseen.discard(job.is_video)
        if not self._unseen:
            self._print()

    def close(self, *, is_complete: bool) -> None:
        self._print()

    def _print(self) -> None:
        clear_bar()
        if not self._columns:
            self._columns = table.columns_for(self._waiting)
            self._stream.write(self._start + table.header(self._columns))
        rows, self._waiting = self._waiting, []
        self._stream.write(table.encoded(rows, self._columns))
        self._stream.flush()
