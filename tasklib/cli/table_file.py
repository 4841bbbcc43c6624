"""The file of `--csv`, which grows input by input, and can be taken up again after a kill at any moment."""

import codecs
import os
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from tasklib.cli import outputs, table
from tasklib.cli.entries import Entry
from tasklib.cli.jobs import Job
from tasklib.cli.journal import Batch, Journal, checksum, keys_of
from tasklib.core.writing import whole_file


class CannotResume(Exception):
    """Its message says why. Nothing has been changed."""


class TableFile:
    """An older table stays until the first input is done.

    Args:
        run: A digest of all that shapes the rows.
        are_files: Whether the inputs are, and are not texts.
    """

    def __init__(self, path: Path, run: str, *, are_files: bool) -> None:
        self._path, self._run, self._are_files = path, run, are_files
        self._journal = Journal(path)
        self._file: BinaryIO | None = None
        self._columns: list[str] = []
        self._waiting: list[table.Row] = []
        self.failures = 0
        """How many of the inputs that `resume` found done had failed."""

    def resume(self, jobs: Sequence[Job], *, force: bool) -> list[Job]:
        """Drop the rows of an unfinished input, and return the jobs that are left. `force` also drops edited rows."""
        if not self._has_content():
            return list(jobs)
        if (run := self._journal.run()) is None:
            raise CannotResume("the hidden .journal file that tasklib keeps beside it is not there")
        if run != self._run:
            raise CannotResume("it comes from another task or model, or from other options")
        done = self._cut_back(force)
        self.failures = sum(batch.has_failed for batch in done)
        keys = [batch.finishes for batch in done if batch.finishes]
        counts, as_typed = Counter(typed for typed, _ in keys), {full: typed for typed, full in keys}
        left = []
        for job in jobs:  # An input that is given twice is run twice.
            typed, full = keys_of(job.inputs, are_files=self._are_files)
            key = typed if counts[typed] > 0 else as_typed.get(full, typed)
            counts[key] -= 1
            if counts[key] < 0:
                left.append(job)
        return left

    def add(self, job: Job, rows: Entry) -> None:
        assert isinstance(rows, list)
        self._waiting += rows
        if job.is_video and (self._file or not self._has_content()):
            self._write(None)

    def finish(self, job: Job, *, has_failed: bool) -> None:
        self._write(keys_of(job.inputs, are_files=self._are_files), has_failed)

    def close(self, *, is_complete: bool) -> None:
        """Only a complete table may later be replaced unasked, so that forgetting --resume loses nothing."""
        try:
            if is_complete and not self._file:
                self._write(None)
            if self._file:
                self._file.close()
            if is_complete:
                outputs.remember(self._path)
        finally:
            self._journal.close()

    def _has_content(self) -> bool:
        return self._path.exists() and self._path.stat().st_size > 0

    def _cut_back(self, force: bool) -> list[Batch]:
        """Cut the table and the journal back to the last input that both have whole, and return the inputs' batches."""
        done, table_end, journal_end = [], 0, 0
        with self._path.open("rb") as file:
            header = file.readline()
            columns = header.decode("utf-8-sig", "replace").removesuffix("\r\n").split(",")
            is_edited = header.endswith(b"\n") and columns[-1] != "error"
            for batch, end in self._journal.batches():
                found = list(islice(table.records(file), batch.rows))
                if is_edited or len(found) < batch.rows:  # With too few, the kill came while they were being written.
                    break
                if is_edited := checksum(b"".join(found)) != batch.checksum:
                    break
                if batch.finishes:
                    done.append(batch)
                    table_end, journal_end = file.tell(), end
            else:
                is_edited = is_edited or bool(file.read(1))
        if is_edited and not force:
            raise CannotResume("it has been edited. With --force, the inputs from the first change on are run again")
        os.truncate(self._path, table_end)  # The table first, so that it never has rows which the journal lacks.
        self._journal.cut(journal_end)
        if done:
            self._file, self._columns = self._path.open("ab"), columns
        return done

    def _write(self, finishes: Sequence[str] | None, has_failed: bool = False) -> None:
        rows, self._waiting = self._waiting, []
        columns = table.columns_for(rows, self._columns)
        if self._file is None:
            self._file = self._path.open("wb")  # An empty table needs no journal, so none is ever paired wrongly.
            self._journal.start(self._run)
            self._file.write(_first_line(columns))
        elif columns != self._columns:
            self._file.close()
            self._widen(columns)
            self._file = self._path.open("ab")
        self._columns, records = columns, table.encoded(rows, columns)
        self._journal.add(Batch(len(rows), checksum(records), finishes, has_failed))
        self._file.write(records)
        self._file.flush()

    def _widen(self, columns: Sequence[str]) -> None:
        """This is rare: at the first finding, and at the first video."""
        with whole_file(self._path) as draft, self._path.open("rb") as file:
            draft.write(_first_line(columns))
            for record in islice(table.records(file), 1, None):
                draft.write(table.widened(record, len(columns) - len(self._columns)))


def _first_line(columns: Sequence[str]) -> bytes:
    return codecs.BOM_UTF8 + table.header(columns)  # Excel takes a file for UTF-8 only if it starts with that mark.
