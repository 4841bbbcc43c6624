"""What the commands write to standard error: progress, and complaints."""

import re
import shutil
import sys
import time
from collections.abc import Container
from datetime import timedelta

from tasklib import BackendError, DownloadError, ModelError, Progress
from tasklib.cli.flags import flag
from tasklib.core.locations import file_name

EXIT_CODES = "Exit codes: 0 done, 1 a bad input, 2 wrong usage, 3 a failed download, 4 a bad model, 5 no runtime."
_CODES = {DownloadError: 3, ModelError: 4, BackendError: 5}
_BAR = 24


def complain(error: Exception, options: Container[str]) -> int:
    """Print an error, with its options spelled as flags, and return the exit code."""
    remark(re.sub(r"`(\w+)`", lambda name: flag(name[1]) if name[1] in options else name[0], str(error)))
    return exit_code(error)


def remark(message: str) -> None:
    clear_bar()
    print(f"tasklib: {printable(message)}", file=sys.stderr)


def exit_code(error: Exception) -> int:
    return _CODES.get(type(error), 1)


def printable(text: str) -> str:
    """A label or a passage must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def show_bar(progress: Progress) -> None:
    share = progress.loaded / progress.total if progress.total else 0
    amount = f"{share:4.0%}" if progress.total else f"{progress.loaded / 1e6:.1f} MB"
    _draw_bar(share, f"{amount} {printable(file_name(progress.file))}")


class Countdown:
    """A bar over all the inputs of a run, with the time that is left."""

    def __init__(self, total: int) -> None:
        self._total, self._done, self._start = total, 0, time.monotonic()
        self.show()

    def advance(self) -> None:
        self._done += 1
        self.show()

    def show(self, within: Progress | None = None) -> None:
        """`within` says how far the input that is under way has come."""
        part = min(within.loaded / within.total, 1) if within and within.total else 0
        share = (self._done + part) / max(self._total, 1)
        text = f"{share:4.0%} {self._done} of {self._total} done"
        if share > 0:
            left = timedelta(seconds=round((time.monotonic() - self._start) * (1 - share) / share))
            text += f", {left} left"
        _draw_bar(share, text)


def _draw_bar(share: float, text: str) -> None:
    if sys.stderr.isatty():
        line = f"[{'#' * round(share * _BAR):<{_BAR}}] {text}"
        print(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)


def clear_bar() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
