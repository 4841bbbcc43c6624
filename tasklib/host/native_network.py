"""Downloads and requests on CPython. network.js keeps the same rules in a browser."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from tasklib.errors import DownloadError
from tasklib.host import native_cache, npm
from tasklib.host.interface import Download, Fetch, OnProgress, Progress, Response, verify
from tasklib.host.native_cache import Stored
from tasklib.host.pins import pinned_name
from tasklib.settings import JSDELIVR

T = TypeVar("T")

_PAUSES = (0.25, 0.75)
_CHUNK_BYTES = 1 << 18


@dataclass
class _Transfer:
    stop: threading.Event
    data: "asyncio.Future[bytes]" = field(init=False)
    listeners: list[OnProgress | None] = field(default_factory=list)
    unstored: tuple[str, Stored] | None = None

    def report(self, progress: Progress) -> None:
        for listener in filter(None, self.listeners):
            listener(progress)

    async def store(self) -> None:
        entry, self.unstored = self.unstored, None
        if entry:
            await asyncio.to_thread(native_cache.put, *entry)


_transfers: dict[object, _Transfer] = {}


async def download(url: str, fetch: Fetch) -> Download:
    """Everyone who asks for a file shares one transfer, which stops when the last of them is cancelled."""
    loop = asyncio.get_running_loop()
    key = (loop, url, fetch.sha256, fetch.cached)
    if not (transfer := _transfers.get(key)):
        transfer = _transfers[key] = _Transfer(threading.Event())
        relayed = replace(fetch, on_progress=lambda progress: loop.call_soon_threadsafe(transfer.report, progress))
        transfer.data = _in_thread(lambda: _obtain(url, relayed, transfer))
    transfer.listeners.append(fetch.on_progress)
    try:
        return Download(await asyncio.shield(transfer.data), transfer.store)
    finally:
        transfer.listeners.remove(fetch.on_progress)
        if not transfer.listeners:
            transfer.stop.set()
            transfer.data.cancel()
            del _transfers[key]


async def request(url: str, body: bytes | None, headers: Mapping[str, str], timeout: float) -> Response:
    def exchange() -> Response:
        outgoing = _request(url, body)
        for name, value in headers.items():
            outgoing.add_unredirected_header(name, value)  # Credentials must not follow a redirect.
        try:
            answer = urlopen(outgoing, timeout=timeout)
        except HTTPError as refusal:
            answer = refusal
        with answer:
            return Response(answer.status, {k.lower(): v for k, v in answer.headers.items()}, answer.read())

    with _reaching(url, timeout):
        return await asyncio.wait_for(_in_thread(exchange), timeout)


def _in_thread(work: Callable[[], T]) -> "asyncio.Future[T]":
    """Unlike with `to_thread`, a program need not wait for a stalled server before it can exit."""
    outcome: Future[T] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(outcome)


def _obtain(url: str, fetch: Fetch, transfer: _Transfer) -> bytes:
    key, cached = fetch.sha256 or url, fetch.cached and url.startswith("http")
    known = native_cache.get(key) if cached else None
    stored = known if known and fetch.sha256 else _persist(url, fetch, known, transfer.stop)
    is_new = cached and stored is not known
    if stored.data is None:
        if is_new and not fetch.sha256:
            native_cache.put(key, stored)
        raise _refused(url, 404)
    if is_new and stored.data:
        transfer.unstored = key, stored
    fetch.report(url, len(stored.data), len(stored.data))
    return stored.data


def _persist(url: str, fetch: Fetch, known: Stored | None, stop: threading.Event) -> Stored:
    pauses = iter(_PAUSES)
    while True:
        try:
            return _receive(url, fetch, known, stop)
        except DownloadError as error:
            is_passing = error.status in (0, 408, 429) or (error.status or 0) >= 500
            if is_passing and known:
                return known
            if error.status in (0, 403) and not stop.is_set() and (packed := _through_npm(url, fetch)):
                return packed
            if not is_passing or not (pause := next(pauses, 0)) or stop.wait(pause):
                raise


def _through_npm(url: str, fetch: Fetch) -> Stored | None:
    """Many build machines reach a package registry and no CDN."""
    if url.startswith(JSDELIVR) and (name := pinned_name(url)):
        with suppress(DownloadError, OSError):
            return Stored(url, verify(url, npm.file(name, native_cache.tools() / "npm").read_bytes(), fetch.sha256), {})
    return None


def _receive(url: str, fetch: Fetch, known: Stored | None, stop: threading.Event) -> Stored:
    with _reaching(url, fetch.timeout):
        try:
            response = urlopen(_request(url, None, known.validators if known else {}), timeout=fetch.timeout)
        except HTTPError as error:
            error.close()
            if error.code == 304 and known:
                return known
            if error.code == 404:
                return Stored(url, None, {})
            raise _refused(url, error.code) from error
        with response:
            total, chunks, loaded = getattr(response, "length", None), [], 0
            while not stop.is_set() and (chunk := response.read1(_CHUNK_BYTES)):
                chunks.append(chunk)
                if (loaded := loaded + len(chunk)) != total:
                    fetch.report(url, loaded, total)
    if stop.is_set() or loaded < (total or 0):
        raise DownloadError(f"Could not download {url}: it broke off at {loaded} of {total} bytes.", status=0)
    return Stored(url, verify(url, b"".join(chunks), fetch.sha256), _validators(response.headers))


def _validators(headers: Message) -> dict[str, str]:
    if tag := headers["ETag"]:
        return {"If-None-Match": tag}
    with suppress(ValueError):
        # A date counts seconds, so a file that has only just changed may change again under the same one.
        if parsedate_to_datetime(date := headers["Last-Modified"] or "").timestamp() < time.time() - 60:
            return {"If-Modified-Since": date}
    return {}


def _request(url: str, body: bytes | None, headers: Mapping[str, str] | None = None) -> Request:
    # Browsers encode the spaces and accents in a URL; urllib refuses them.
    return Request(quote(url, safe="%/:?=&#@+,;[]!$'()*"), body, {"User-Agent": "tasklib", **(headers or {})})


def _refused(url: str, status: int) -> DownloadError:
    return DownloadError(f"Could not download {url}: HTTP {status}. Check the address.", status=status)


@contextmanager
def _reaching(url: str, timeout: float) -> Iterator[None]:
    try:
        yield
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        if isinstance(reason, TimeoutError):
            raise DownloadError(f"{url} sent nothing for {timeout:g} s. Raise `timeout`.", status=0) from error
        advice = "Check the address and the network."
        raise DownloadError(f"Could not reach {url}: {reason}. {advice}", status=0) from error
