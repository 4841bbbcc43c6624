"""What the commands write to standard error: progress, and complaints."""

import re
import shutil
import sys
from collections.abc import Container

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
    if sys.stderr.isatty():
        share = progress.loaded / progress.total if progress.total else 0
        amount = f"{share:4.0%}" if progress.total else f"{progress.loaded / 1e6:.1f} MB"
        line = f"[{'#' * round(share * _BAR):<{_BAR}}] {amount} {printable(file_name(progress.file))}"
        print(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)


def clear_bar() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
