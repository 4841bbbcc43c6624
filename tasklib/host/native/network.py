"""Requests on CPython, as the event loop sees them. The blocking work runs in threads."""

import asyncio
import threading
from collections.abc import Callable
from types import ModuleType
from typing import TypeVar

from tasklib.core.errors import DownloadError
from tasklib.host.interface import Feed, OnBytes, Request, Response
from tasklib.host.native import cache, npm, threads

T = TypeVar("T")


def locate(reference: str) -> str:
    return reference


def resolve(url: str) -> tuple[str, str | None]:
    return url, None


def as_folder(files: object) -> str | None:
    return None


async def install(pack: str) -> None:
    """Every module is here."""


async def fetch(request: Request, on_bytes: OnBytes, feed: Feed | None = None) -> Response:
    loop, stop = asyncio.get_running_loop(), threading.Event()

    def report(loaded: int, total: int | None) -> None:
        loop.call_soon_threadsafe(on_bytes, loaded, total)

    try:
        response: Response = await _in_thread(lambda: _transport().receive(request, report, stop, feed))
        return response
    finally:
        stop.set()


async def exchange(request: Request, body: bytes | None) -> Response:
    transport = await _in_thread(_transport)
    try:
        response: Response = await asyncio.wait_for(
            _in_thread(lambda: transport.exchange(request, body)), request.timeout
        )
        return response
    except TimeoutError as error:
        raise transport.timed_out(request) from error


async def from_npm(name: str) -> bytes | None:
    try:
        return await _in_thread(lambda: npm.file(name, cache.tools() / "npm").read_bytes())
    except (DownloadError, OSError):
        return None


def _transport() -> ModuleType:
    """Import httpx and read the certificates. That is slow the first time, and a cached model needs neither."""
    from tasklib.host.native import transport

    transport.trust_store()
    return transport


def _in_thread(work: Callable[[], T]) -> "asyncio.Future[T]":
    """Run in a daemon thread. With `asyncio.to_thread`, a program could not exit while a server stalls."""
    return asyncio.wrap_future(threads.started(work, daemon=True))
