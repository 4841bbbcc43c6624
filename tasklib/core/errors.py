"""The error kinds. A message says what was wrong, with which file or value, and what to do.

Messages put option names in `backticks`, so that the script tag can respell them in camelCase.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class TasklibError(Exception):
    """Any error that tasklib raises on purpose."""


class DownloadError(TasklibError):
    """A model, a package or a server could not be reached or read."""

    def __init__(self, message: str, *, status: int | None = None, is_absent: bool = False) -> None:
        super().__init__(message)
        self.status = status
        """The server's answer, or 0 when none came. A path that is not there is a 404."""
        self.is_absent = is_absent
        """Whether it is established that a folder has no such model."""


class ModelError(TasklibError):
    """A model is damaged, closed, made for another task, or does not say how to use it."""

    def __init__(self, message: str, *, is_undescribed: bool = False) -> None:
        super().__init__(message)
        self.is_undescribed = is_undescribed
        """Whether it lacks what a file of settings beside it would say."""


class InputError(TasklibError):
    """A picture, a text, a tensor or an option is not usable."""


class BackendError(TasklibError):
    """A runtime or backend is not available here."""


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put a model's name before the `ModelError`s of code that does not know it."""
    try:
        yield
    except ModelError as error:
        raise ModelError(f"{name}: {error}", is_undescribed=error.is_undescribed) from error.__cause__


def listed(words: Iterable[object], conjunction: str = "and") -> str:
    """Join words as a sentence would: "a, b and c"."""
    *most, last = map(str, words)
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def nearest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The known word that is most like a mistyped one, if any is like it."""
    from difflib import get_close_matches  # Slow to import in a browser, and only needed on failure.

    return next(iter(get_close_matches(word, list(known), n=1, cutoff=likeness)), None)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to a mistyped one, if any is near."""
    match = nearest(word, known)
    return "" if match is None else f" Did you mean `{match}`?"
