"""The border with JavaScript: importing the package's own .js files, passing values, translating errors."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context
from functools import cache
from pathlib import Path
from typing import Any

import js
from pyodide import ffi

from tasklib.core import errors
from tasklib.core.content import Content, LazyBytes

_PACKAGE = Path(__file__).resolve().parents[2]
_from_entries = js.Object.fromEntries
_modules: dict[str, Any] = {}
_is_script_tag = False
_RELATIVE_IMPORT = re.compile(r'^(?P<statement>(?:import|export) .* from )"(?P<path>\.[^"]+)"', re.MULTILINE)
"""It matches only an import that is written on one line."""


def use_bundled(modules: Any) -> None:
    """Take the package's JavaScript modules from the script tag, which has them already and so needs no eval."""
    global _is_script_tag
    _is_script_tag = True
    _modules.update(modules.to_py(depth=1))


def bundled_glue(path: str) -> Any:
    """Return one of those modules, or None in another Pyodide than the script tag's."""
    return _modules[path] if _is_script_tag else None


async def import_glue(path: str) -> Any:
    """Import one of the JavaScript modules that lie in this package."""
    if path not in _modules:
        import_url = js.eval("(url) => import(url)")  # `import()` is syntax, so only eval can reach it.
        _modules[path] = await import_url(_blob_url(_PACKAGE / path))
    return _modules[path]


@cache
def _blob_url(path: Path) -> str:
    """Give a module an address. A blob has no neighbours, so its imports get addresses too."""

    def with_blob_url(match: re.Match[str]) -> str:
        imported = (path.parent / match["path"]).resolve()
        return f'{match["statement"]}"{_blob_url(imported)}"'

    source = _RELATIVE_IMPORT.sub(with_blob_url, path.read_text("utf-8"))
    return str(js.URL.createObjectURL(js.Blob.new(to_js([source]), to_js({"type": "text/javascript"}))))


def to_js(value: object) -> Any:
    """Copy a value into plain JavaScript objects, leaving no proxy to free."""
    return ffi.to_js(value, dict_converter=_from_entries, create_pyproxies=False)


def lazy_bytes(array: Any) -> LazyBytes:
    """Let Python read a Uint8Array where it is."""
    return LazyBytes.over(array, array.length, lambda start, end: array.subarray(start, end).to_bytes())


def to_array(file: Content) -> Any:
    """Return a file as a Uint8Array. One that is in JavaScript already is not copied."""
    return file.origin.subarray(*file.span) if isinstance(file, LazyBytes) else to_js(file)


class _Outcome(asyncio.Future[Any]):
    """A future that one task awaits. With `asyncio.Future` itself, a call to a tiny model takes a tenth longer."""

    _waiter: tuple[Callable[..., object], Context | None] | None = None

    def add_done_callback(self, wake: Callable[..., object], /, *, context: Context | None = None) -> None:
        super().add_done_callback(wake, context=context)
        self._waiter = (wake, context)

    def set_result_and_wake(self, value: object) -> None:
        """Run the task on at once, and not in a later turn of the browser's event loop."""
        assert self._waiter
        wake, context = self._waiter
        self.remove_done_callback(wake)
        self.set_result(value)
        (context or Context()).run(wake, self)


async def called_back(begin: Callable[[Any], object], discard: Callable[[Any], object]) -> Any:
    """Wait until JavaScript calls `done(error, value)`. If this is cancelled, `discard` frees the value.

    Awaiting a promise would lose that value, and costs several turns of the browser's event loop.
    """
    outcome = _Outcome()

    def done(error: Any, value: Any = None) -> None:
        if outcome.cancelled():
            if error is None:
                discard(value)
        elif error is not None:
            outcome.set_exception(error)
        elif _is_script_tag:
            outcome.set_result_and_wake(value)
        else:  # The user's own loop of calls would leave their page no turn.
            outcome.set_result(value)

    begin(ffi.create_once_callable(done))
    try:
        return await outcome
    except asyncio.CancelledError:
        # The value may have arrived just before the cancellation.
        if not outcome.cancelled() and not outcome.exception():
            discard(outcome.result())
        raise


@contextmanager
def translating(kind: type[errors.TasklibError], context: str = "") -> Iterator[None]:
    """Raise a JavaScript error as our error of the same name. Any other becomes `kind`, after `context`."""
    try:
        yield
    except ffi.JsException as error:
        if error.name == "DownloadError":
            raise errors.DownloadError(error.message, status=getattr(error, "status", None)) from error
        if own := getattr(errors, error.name, None):
            raise own(error.message) from error
        raise kind(context + error.message) from error
