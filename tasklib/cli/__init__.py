"""The `tasklib` command."""

import argparse
import asyncio
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper

import tasklib
from tasklib.cli import commands, index, run
from tasklib.cli.terminal import EXIT_CODES, complain


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="tasklib", description="Run ready-made ML tasks.", epilog=EXIT_CODES)
    parser.add_argument("--version", action="version", version=f"tasklib {tasklib.__version__}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    run.register(choices)
    index.register(choices)
    commands.register(choices)
    parsed = run.with_late_inputs(parser, arguments)
    if isinstance(sys.stdout, TextIOWrapper):  # A label that the terminal cannot show must not end the run.
        sys.stdout.reconfigure(errors="replace")
    try:
        with _tidying_up_on_sigterm():
            outcome = parsed.command(parsed)
            status: int | None = asyncio.run(outcome) if asyncio.iscoroutine(outcome) else outcome
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has seen enough, and Python must not flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (tasklib.TasklibError, OSError) as error:
        return complain(error, vars(parsed))
    except KeyboardInterrupt:
        return 130
    return status or 0


@contextmanager
def _tidying_up_on_sigterm() -> Iterator[None]:
    """By default, Python dies on the spot and leaves its drafts behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
