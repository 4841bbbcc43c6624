"""One HTTP exchange on CPython, through httpx. Everything here blocks.

It uses httpx's transport and not its client, which would keep cookies, log URLs with their tokens, and carry a
caller's own headers across a redirect.
"""

import os
import shutil
import ssl
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache
from io import BytesIO
from typing import IO
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass, urlopen

import httpx

from tasklib.core.errors import DownloadError
from tasklib.host.interface import NO_ANSWER, NOT_MODIFIED, Feed, OnBytes, Request, Response, verify

_USUAL_HEADERS = {"User-Agent": "tasklib", "Accept-Encoding": "identity"}
_MAX_REDIRECTS = 10
_LARGE_BYTES = 8 << 20
_IDLE_SECONDS = 4
"""How long an unused connection is kept. Many servers hang up after five, which could meet the next call."""


def exchange(request: Request, body: bytes | None) -> Response:
    with _send(request, body=body) as response:
        return Response(response.status_code, dict(response.headers.items()), response.read())


def receive(request: Request, on_bytes: OnBytes, stop: threading.Event, feed: Feed | None) -> Response:
    if request.url[:5].lower() == "data:":
        return Response(200, {}, verify(request.url, _decode_data_url(request.url), request.sha256))
    # A kept connection may have been dropped, and that failure would pass for being offline and serve a stale copy.
    headers = {"Connection": "close"}
    # Asked If-Modified-Since, a server calls a file unchanged that was rolled back. So dates are compared below.
    if request.validator.startswith(('"', "W/")):
        headers["If-None-Match"] = request.validator

    with _send(request, headers=headers) as response:
        answered, validator = dict(response.headers.items()), _validator(response.headers)
        if not response.is_success:
            return Response(response.status_code, answered)
        if validator and validator == request.validator:
            return Response(NOT_MODIFIED, answered)
        data = _read_body(response, request.url, on_bytes, stop, feed)
    return Response(response.status_code, answered, verify(request.url, data, request.sha256), validator)


def timed_out(request: Request) -> DownloadError:
    return DownloadError(f"{request.url} sent nothing for {request.timeout:g} s. Raise `timeout`.", status=NO_ANSWER)


def _unreachable(url: str, reason: object) -> DownloadError:
    return DownloadError(f"Could not reach {url}: {reason}. Check the address and the network.", status=NO_ANSWER)


def _decode_data_url(url: str) -> bytes:
    try:
        # Browsers encode the spaces and accents in a URL, and urllib does not.
        with urlopen(quote(url, safe="%/:?=&#@+,;[]!$'()*")) as response:
            return bytes(response.read())
    except ValueError as error:
        raise DownloadError(f"The data URL is damaged: {error}.") from error


def _read_body(
    response: httpx.Response, url: str, on_bytes: OnBytes, stop: threading.Event, feed: Feed | None
) -> bytes:
    length = response.headers.get("Content-Length")
    loaded, total = 0, None if length is None else int(length)
    with _scratch_file(0 if feed else total) as file:
        try:
            for chunk in response.iter_raw():
                if stop.is_set() or (feed and feed(chunk)):
                    return b""
                loaded += len(chunk) if feed else file.write(chunk)
                if loaded != total:  # The end is reported once the file has passed its checks.
                    on_bytes(loaded, total)
        except httpx.RemoteProtocolError as error:
            raise _unreachable(url, f"it broke off after {loaded} bytes") from error
        file.seek(0)
        return file.read()


def _scratch_file(size: int | None) -> IO[bytes]:
    """Open a place for a body to arrive in. A large one goes to disk if there is room, so that it is in memory once."""
    if size is None or size > _LARGE_BYTES:
        with suppress(OSError):
            if shutil.disk_usage(tempfile.gettempdir()).free > (size or _LARGE_BYTES):
                return tempfile.TemporaryFile()
    return BytesIO()


def _validator(headers: httpx.Headers) -> str:
    if tag := headers.get("ETag"):
        return str(tag)
    date = headers.get("Last-Modified", "")
    with suppress(ValueError):
        # A date counts seconds, so a file that has only just changed may change again under the same one.
        if parsedate_to_datetime(date).timestamp() < time.time() - 60:
            return f"{date} {headers.get('Content-Length')}"
    return ""


@contextmanager
def _send(
    request: Request, *, body: bytes | None = None, headers: Mapping[str, str] | None = None
) -> Iterator[httpx.Response]:
    """Yield the response at the end of any redirects, with its body unread. A failure becomes a `DownloadError`.

    The request's own headers follow no redirect, and these `headers` do.
    """

    def send(target: httpx.URL, content: bytes | None, more_headers: Mapping[str, str]) -> httpx.Response:
        fields = httpx.Headers({**_USUAL_HEADERS, **(headers or {})}, encoding="utf-8")
        # httpx refuses spaces around a value, with a message that would show the value.
        fields.update({name: value.strip() for name, value in more_headers.items()})
        method = "GET" if content is None else "POST"
        limits = {"timeout": httpx.Timeout(request.timeout).as_dict()}
        asking = httpx.Request(method, target, headers=fields, content=content, extensions=limits)
        return _pool(_proxy_for(target), trust_store(), os.getpid()).handle_request(asking)

    try:
        target = httpx.URL(request.url)
        response = send(target, body, dict(request.headers))
        for _ in range(_MAX_REDIRECTS):
            # 307 and 308 ask for the same body again, which is as private as the headers.
            if not response.has_redirect_location or (body is not None and response.status_code in (307, 308)):
                break
            response.close()
            target = target.join(response.headers["Location"])
            body = None
            response = send(target, None, {})
        with closing(response):
            yield response
    except httpx.TimeoutException as error:
        raise timed_out(request) from error
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise _unreachable(request.url, str(error).rstrip(".")) from error


def _proxy_for(url: httpx.URL) -> str | None:
    """Choose as urllib does. httpx would also obey `all_proxy`, and fail where that names a SOCKS proxy."""
    proxy = getproxies().get(url.scheme)
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    if proxy.startswith("socks"):
        raise ValueError(f"{url.scheme}_proxy names a SOCKS proxy, which tasklib cannot use")
    return proxy if "://" in proxy else f"http://{proxy}"


def trust_store() -> ssl.SSLContext:
    """Return the system's certificates, which httpx would replace with a bundle of its own."""
    return _read_trust_store(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@lru_cache(maxsize=1)
def _read_trust_store(cert_file: str | None, cert_folder: str | None) -> ssl.SSLContext:
    """OpenSSL reads both variables itself. They are arguments so that a change to one is not answered from memory."""
    return ssl.create_default_context()


@lru_cache(maxsize=4)
def _pool(proxy: str | None, certificates: ssl.SSLContext, process_id: int) -> httpx.HTTPTransport:
    """Return the connections for these settings. A forked process gets its own, or it would read another's answers."""
    limits = httpx.Limits(max_connections=None, keepalive_expiry=_IDLE_SECONDS)
    return httpx.HTTPTransport(verify=certificates, proxy=proxy, limits=limits)
