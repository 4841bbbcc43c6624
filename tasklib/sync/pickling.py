"""What a model pickles as: the way to load it, without credentials. Each process follows that once."""

import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeGuard
from urllib.parse import urlsplit

from tasklib.api import registry
from tasklib.api.cache import SHARED
from tasklib.api.model import Model
from tasklib.catalog.entry import Entry
from tasklib.core.digests import digest_of
from tasklib.core.enums import Task
from tasklib.core.errors import DownloadError
from tasklib.core.settings import JSDELIVR, current_settings
from tasklib.downloads.load import Files
from tasklib.sync.waiting import wait

_FILE_OPTIONS = ("model", "labels", "vocab")
_STAY_BEHIND = ("headers", "on_progress")
_NO_CREDENTIALS = "A pickled model has no `headers`, and its URLs have no password and no query."

# By process too, since a forked child inherits its parent's models without their threads.
_loaded: dict[tuple[int, bytes], Model[Any]] = {}
_turns: dict[tuple[int, bytes], threading.Lock] = {}


@dataclass(frozen=True)
class Origin:
    task: Task
    entry: str | None
    name: object
    options: Mapping[str, Any]
    cdn: str
    digest: str | None
    """If credentials were left out, that of the files which came with them. Other files must not take their place."""
    key: bytes = field(default_factory=lambda: os.urandom(16))
    """It is new for each `load`, so that a file which was replaced and loaded again is not served from memory."""

    def model(self) -> Model[Any]:
        """Return this process's one copy, which stays until the process ends."""
        key = os.getpid(), self.key
        with _turns.setdefault(key, threading.Lock()):
            if key not in _loaded:
                _loaded[key] = wait(self._load())
        return _loaded[key]

    async def _load(self) -> Model[Any]:
        task = next((entry for entry in registry.list_models(self.task) if entry.name == self.entry), self.task)
        settings = current_settings() if self.cdn == JSDELIVR else replace(current_settings(), cdn=self.cdn)
        try:
            runner, files = await registry.load_runner(task, self.name, self.options, settings, SHARED)
        except DownloadError as error:
            error.args = (f"{error} {_NO_CREDENTIALS}",) if self.digest else error.args
            raise
        if self.digest and digest_of(files.values()) != self.digest:
            runner.close()
            raise DownloadError(f"The server sent another model than the one that was pickled. {_NO_CREDENTIALS}")
        return Model(runner)


def origin_of(task: Entry[Any] | Task | str, name: object, options: Mapping[str, Any], files: Files) -> Origin:
    """Describe a load that has just succeeded, and has read `files`."""
    kind, entry = (task.task, task.name) if isinstance(task, Entry) else (Task(task), None)
    given = {"name": name, "cdn": current_settings().cdn} | {it: options[it] for it in _FILE_OPTIONS if it in options}
    portable = {option: _portable(kind, value) for option, value in given.items()}
    has_secrets = options.get("headers") or any(_is_address(it) and _public(it) != it for it in given.values())
    name, cdn = portable.pop("name"), str(portable.pop("cdn"))
    others = {option: _snapshot(value) for option, value in options.items() if option not in (*_STAY_BEHIND, *given)}
    return Origin(kind, entry, name, others | portable, cdn, digest_of(files.values()) if has_secrets else None)


def _portable(task: Task, file: object) -> object:
    """Another process may have another working folder."""
    if _is_address(file):
        return _public(file)
    if isinstance(file, (str, os.PathLike)) and os.path.lexists(file) and not registry.built_in(task, file):
        return f"{Path(file).absolute()}{'/' * os.fspath(file).endswith('/')}"
    return _snapshot(file)


def _snapshot(value: object) -> object:
    """The caller may change it later."""
    if isinstance(value, (bytearray, memoryview)):
        return bytes(value)
    return value.copy() if isinstance(value, (list, dict, set)) else value


def _is_address(file: object) -> TypeGuard[str]:
    return isinstance(file, str) and file.lower().startswith(("http://", "https://"))


def _public(url: str) -> str:
    """No rule tells a signature from the rest of a query."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()
