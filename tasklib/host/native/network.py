"""Downloads and requests on CPython, as the event loop sees them. The blocking work runs in threads.

browser/network.js keeps the same rules in a browser.
"""

import asyncio
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import TypeVar

from tasklib.host.interface import Download, Fetch, OnProgress, Progress, Response
from tasklib.host.native import cache, downloading, failures, threads

T = TypeVar("T")


class _Transfer:
    """One download under way, and the callers that wait for it."""

    def __init__(self, url: str, fetch: Fetch) -> None:
        self.listeners: list[OnProgress | None] = []
        """One for each caller, with None for a caller that wants no progress."""
        self._stop = threading.Event()
        self._is_stored = False
        loop = asyncio.get_running_loop()
        fetch = replace(fetch, on_progress=lambda progress: loop.call_soon_threadsafe(self._report, progress))
        self._obtaining = _in_thread(lambda: downloading.obtain(url, fetch, self._stop))

    async def wait(self) -> Download:
        obtained = await asyncio.shield(self._obtaining)
        return Download(obtained.data, partial(self._store, obtained), obtained.replaces_copy)

    def stop(self) -> None:
        self._stop.set()
        self._obtaining.cancel()

    def _report(self, progress: Progress) -> None:
        for listener in self.listeners:
            if listener:
                listener(progress)

    async def _store(self, obtained: downloading.Obtained) -> None:
        if obtained.cache_entry and not self._is_stored:
            self._is_stored = True
            await asyncio.to_thread(cache.put, *obtained.cache_entry)


_transfers: dict[object, _Transfer] = {}


async def download(url: str, fetch: Fetch) -> Download:
    """Get a whole file. All who ask for it under the same rules share one transfer, until the last is cancelled."""
    key = (asyncio.get_running_loop(), url, fetch.sha256, fetch.cached, fetch.optional, fetch.timeout)
    if key not in _transfers:
        _transfers[key] = _Transfer(url, fetch)
    transfer = _transfers[key]
    transfer.listeners.append(fetch.on_progress)
    try:
        return await transfer.wait()
    finally:
        transfer.listeners.remove(fetch.on_progress)
        if not transfer.listeners:
            transfer.stop()
            del _transfers[key]


async def request(url: str, body: bytes | None, headers: Mapping[str, str], timeout: float) -> Response:
    """GET, or POST a body. Any status is an answer, except a 429 that waiting does not cure."""
    transport = await _in_thread(_prepared_transport)
    pauses = list(failures.RETRY_PAUSES)
    while True:
        exchanging = _in_thread(lambda: transport.exchange(url, body, headers, timeout))
        try:
            response: Response = await asyncio.wait_for(exchanging, timeout)
        except TimeoutError as error:
            raise failures.timed_out(url, timeout) from error
        if response.status != 429:
            return response
        wait = failures.retry_after(response.headers.get("retry-after"))
        if not pauses or wait > timeout:
            raise failures.refused(url, response.status, wait)
        await asyncio.sleep(max(wait, pauses.pop(0)))


def _prepared_transport() -> ModuleType:
    """Import httpx and read the certificates. That is slow the first time, and must not count against the server."""
    from tasklib.host.native import transport

    transport.trust_store()
    return transport


def _in_thread(work: Callable[[], T]) -> "asyncio.Future[T]":
    """Run in a daemon thread. With `asyncio.to_thread`, a program could not exit while a server stalls."""
    return asyncio.wrap_future(threads.started(work, daemon=True))
