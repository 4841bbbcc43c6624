"""Reading a file that is too large to hold or to cache: each chunk is poured into a reader as it comes."""

import asyncio
import hashlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from tasklib.core.errors import DownloadError
from tasklib.core.locations import is_url
from tasklib.downloads.failures import refused, unreadable
from tasklib.downloads.load import Load
from tasklib.downloads.policy import AT_A_COMMIT, RETRY_PAUSES, with_retries
from tasklib.host import network
from tasklib.host.interface import OnBytes, Response

_CHUNK_BYTES = 2 << 20


class Sink(Protocol):
    def feed(self, chunk: bytes) -> bool:
        """Return whether it wants no more."""

    def finish(self) -> None: ...


S = TypeVar("S", bound=Sink)


class _Attempt(Generic[S]):
    """A host calls `feed` from a thread or from JavaScript, so an error is kept until the download has stopped."""

    def __init__(self, sink: S, sha256: str | None) -> None:
        self.sink, self._sha256, self._digest = sink, sha256, hashlib.sha256()
        self._error: Exception | None = None
        self.size = 0

    def feed(self, chunk: bytes) -> bool:
        self.size += len(chunk)
        try:
            if self._sha256:
                self._digest.update(chunk)
            return self.sink.feed(chunk)
        except Exception as error:
            self._error = error
            return True

    def finish(self, location: str) -> None:
        if self._error:
            raise self._error
        self.sink.finish()
        if self._sha256 and self._digest.hexdigest() != self._sha256:
            raise DownloadError(f"{location} does not have the sha256 {self._sha256}. It was changed or damaged.")


async def pour(
    location: str,
    begin: Callable[[], S],
    load: Load,
    *,
    sha256: str | None = None,
    retries: bool = True,
    is_probe: bool = False,
) -> tuple[S, str]:
    """Return the sink that got the file, and the file's validator. Each try begins with a new sink.

    A probe reads only the start of a file that may be absent, and reports no progress.
    """
    attempts: list[_Attempt[S]] = []

    def new_attempt() -> Callable[[bytes], bool]:
        attempts[:] = [_Attempt(begin(), sha256)]
        return attempts[0].feed

    def report(loaded: int, total: int | None) -> None:
        if not is_probe:
            load.report(location, loaded, total)

    if is_url(location):
        request = replace(load.request(network.resolve(location)[0]), optional=is_probe)
        pauses = RETRY_PAUSES if retries else ()
        response = await with_retries(lambda: network.fetch(request, report, new_attempt()), request, pauses)
        if not 200 <= response.status < 300:
            raise refused(location, response, is_on_hub=location.startswith(load.settings.hub))
    else:
        response = await _pour_path(location, new_attempt(), report)
    attempts[0].finish(location)
    report(attempts[0].size, attempts[0].size)
    return attempts[0].sink, response.validator


def is_unchangeable(location: str) -> bool:
    return is_url(location) and AT_A_COMMIT.search(location) is not None


async def _pour_path(location: str, feed: Callable[[bytes], bool], report: OnBytes) -> Response:
    try:
        with Path(location).expanduser().open("rb") as file:  # noqa: ASYNC240 (Pyodide has no threads)
            status = os.fstat(file.fileno())
            while (chunk := file.read(_CHUNK_BYTES)) and not feed(chunk):
                report(file.tell(), status.st_size)
                await asyncio.sleep(0)
    except OSError as error:
        raise unreadable(location, error) from error
    return Response(200, {}, validator=f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
