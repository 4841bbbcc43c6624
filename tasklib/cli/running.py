"""Running the jobs of `tasklib run`, here or in other processes, and reporting them in order."""

import argparse
import codecs
import os
import sys
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import tasklib
from tasklib.api import registry
from tasklib.api.cache import SHARED
from tasklib.api.runner import Runner
from tasklib.cli import workers
from tasklib.cli.entries import Style
from tasklib.cli.flags import DRAW_FLAGS, FLAGS, given_options
from tasklib.cli.jobs import Job, Outcome, Routine
from tasklib.cli.printers import Printer, TablePrinter
from tasklib.cli.provenance import run_digest
from tasklib.cli.table_file import CannotResume, TableFile
from tasklib.cli.terminal import Countdown, clear_bar, complain, remark, show_bar
from tasklib.core.settings import current_settings
from tasklib.core.writing import is_stream
from tasklib.downloads.load import Files
from tasklib.runtimes.engine import USUAL_THREADS
from tasklib.sync.waiting import each, wait
from tasklib.tasks.pipeline import InputKind

STANDARD_OUTPUT = "-"

Outcomes = Generator[Iterable[Outcome], None, None]
"""Those of each job, in the jobs' order."""


def table_path(arguments: argparse.Namespace) -> Path | None:
    is_file = arguments.csv and arguments.csv != STANDARD_OUTPUT and not is_stream(Path(arguments.csv))
    return Path(arguments.csv) if is_file else None


def run_jobs(arguments: argparse.Namespace, jobs: Sequence[Job], kind: InputKind) -> int:
    """Return the exit code."""
    routine = Routine(Style.of(arguments), given_options(arguments, DRAW_FLAGS))
    runner, downloads = wait(_load(arguments))
    status, is_complete = 0, False
    with closing(runner), ExitStack() as stack:
        report: Printer | TableFile
        if path := table_path(arguments):
            report = TableFile(path, run_digest(arguments, jobs, runner, downloads), are_files=kind != "text")
        else:
            report = _printer(arguments, jobs, stack)
        del downloads  # The engines have what they need of them.
        stack.callback(lambda: report.close(is_complete=is_complete))
        stack.callback(clear_bar)
        if arguments.resume and isinstance(report, TableFile):
            jobs, status = _left_to_do(arguments, report, jobs), int(report.failures > 0)

        bar = Countdown(len(jobs))
        if min(arguments.jobs, len(jobs)) > 1:
            outcomes = _in_processes(arguments, runner, routine, jobs, kind)
        else:
            outcomes = _here(tasklib.Model(runner), routine, jobs, bar)
        for job, of_job in zip(jobs, stack.enter_context(closing(outcomes)), strict=True):
            status |= _report(report, routine.style, job, of_job)
            bar.advance()
        is_complete = True
    return status


def _report(report: Printer | TableFile, style: Style, job: Job, outcomes: Iterable[Outcome]) -> int:
    status = 0
    for outcome in outcomes:
        if isinstance(outcome, tasklib.InputError):
            status, outcome = complain(outcome, FLAGS | DRAW_FLAGS), style.failure(job.inputs, outcome)
        report.add(job, outcome)
    report.finish(job, has_failed=bool(status))
    return status


def _here(model: tasklib.Model[Any], routine: Routine, jobs: Sequence[Job], bar: Countdown) -> Outcomes:
    for job in jobs:
        with closing(each(routine.outcomes(model, job, bar.show))) as outcomes:
            yield outcomes


def _in_processes(
    arguments: argparse.Namespace, runner: Runner[Any], routine: Routine, jobs: Sequence[Job], kind: InputKind
) -> Outcomes:
    runner.close()  # It has shown that the model works, and has put it in the cache for the others.
    count, options = min(arguments.jobs, len(jobs)), given_options(arguments) | {"runtime": arguments.runtime}
    if runner.engine.backend != "remote":
        options.setdefault("num_threads", max(1, min(USUAL_THREADS, (os.cpu_count() or 1) // count)))
    are_brief = kind != "sound" and not any(job.is_video for job in jobs)
    yield from workers.in_order(workers.Worker(arguments.task, options, routine), jobs, count, are_brief=are_brief)


def _printer(arguments: argparse.Namespace, jobs: Sequence[Job], stack: ExitStack) -> Printer:
    if arguments.csv == STANDARD_OUTPUT:
        return TablePrinter(sys.stdout.buffer, jobs)
    if arguments.csv:
        return TablePrinter(stack.enter_context(Path(arguments.csv).open("ab")), jobs, codecs.BOM_UTF8)
    return Printer()


def _left_to_do(arguments: argparse.Namespace, table: TableFile, jobs: Sequence[Job]) -> list[Job]:
    try:
        left = table.resume(jobs, force=arguments.force)
    except CannotResume as error:
        arguments.usage_error(f"--resume cannot go on with {arguments.csv}: {error}")
    if len(left) < len(jobs):
        failed = f" The table has errors for {table.failures}, which are not tried again." if table.failures else ""
        remark(f"{len(jobs) - len(left)} of the {len(jobs)} inputs are done already.{failed}")
    return left


async def _load(arguments: argparse.Namespace) -> tuple[Runner[Any], Files]:
    options = given_options(arguments) | {"runtime": arguments.runtime, "on_progress": show_bar}
    return await registry.load_runner(arguments.task, None, options, current_settings(), SHARED)
