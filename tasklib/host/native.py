"""The CPython host: urllib and Pillow, both kept off the event loop."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from tasklib.errors import DownloadError
from tasklib.host.interface import OnProgress, Picture, Progress, Response

_STALL_SECONDS = 30
_CHUNK_BYTES = 1 << 18


def locate(reference: str) -> str:
    return reference


async def download(url: str, on_progress: OnProgress | None) -> bytes:
    report = on_progress or (lambda _: None)
    with _reaching(url):
        response = await asyncio.to_thread(urlopen, _request(url), timeout=_STALL_SECONDS)
    with response:
        total = getattr(response, "length", None)
        data = bytearray()
        while True:
            with _reaching(url):
                chunk = await asyncio.to_thread(response.read, _CHUNK_BYTES)
            if not chunk:
                break
            data += chunk
            report(Progress(url, len(data), total))
    if total is None:
        report(Progress(url, len(data), len(data)))
    elif len(data) < total:
        raise DownloadError(f"Could not download {url}: it broke off at {len(data)} of {total} bytes.")
    return bytes(data)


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

    with _reaching(url):
        try:
            return await asyncio.wait_for(asyncio.to_thread(exchange), timeout)
        except TimeoutError as error:
            raise DownloadError(f"{url} did not answer within {timeout:g} s. Raise `timeout`.") from error


async def open_picture(source: object) -> Picture:
    from tasklib.host.pillow import PillowPicture

    return await asyncio.to_thread(PillowPicture, source)


def _request(url: str, body: bytes | None = None) -> Request:
    # Browsers encode the spaces and accents in a URL; urllib refuses them.
    return Request(quote(url, safe="%/:?=&#@+,;[]!$'()*"), body, {"User-Agent": "tasklib"})


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    try:
        yield
    except HTTPError as error:
        error.close()
        raise DownloadError(f"Could not download {url}: HTTP {error.code}. Check the address.") from error
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        raise DownloadError(f"Could not reach {url}: {reason}. Check the address and the network.") from error
