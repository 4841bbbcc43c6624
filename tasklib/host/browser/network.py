"""Requests in a browser. A file's bytes stay in JavaScript."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import js
from pyodide.ffi import JsProxy, create_proxy

from tasklib.core.concurrency import shielded
from tasklib.core.errors import DownloadError, InputError
from tasklib.core.locations import GIVEN_FILES
from tasklib.host.browser.javascript import bundled_glue, import_glue, lazy_bytes, to_js, translating
from tasklib.host.interface import Feed, OnBytes, Request, Response

_NETWORK = "host/browser/network.js"


def locate(reference: str) -> str:
    """A file in Pyodide's file system if there is one, or else a URL relative to the page."""
    base = js.document.baseURI if hasattr(js, "document") else js.location.href
    if Path(reference).exists() or not js.URL.canParse(reference, base):
        return reference
    return str(js.URL.new(reference, base).href)


def as_folder(files: Any) -> str | None:
    """The address holds that of each file in its query, which carries over to any name in the folder."""
    is_list = isinstance(files, (list, tuple)) or (isinstance(files, JsProxy) and hasattr(files, "length"))
    if not (is_list and len(files) and all(hasattr(file, "lastModified") for file in files)):
        return None
    # A chosen folder's files have paths, which begin with that folder's name.
    urls = {
        getattr(it, "webkitRelativePath", "").partition("/")[2] or it.name: js.URL.createObjectURL(it) for it in files
    }
    if len(urls) < len(files):
        raise InputError("Two of the files have the same name. Choose their folder instead, so that they have paths.")
    return f"{GIVEN_FILES}?{urlencode(urls)}"


def resolve(url: str) -> tuple[str, str | None]:
    if url.startswith(GIVEN_FILES):
        name, _, query = url.removeprefix(GIVEN_FILES).partition("?")
        return dict(parse_qsl(query)).get(name, url), None
    network = bundled_glue(_NETWORK)  # Only the script tag has a folder.
    found = network.urlResolver.resolveUrl(url) if network else None
    return (found.url, getattr(found, "sha256", None)) if found else (url, None)


def has_own_script(url: str) -> bool:
    """Whether the script tag's folder holds a package's script ready to run, so that it need not be downloaded."""
    network = bundled_glue(_NETWORK)
    return bool(network and network.urlResolver.hasOwnScript(url))


async def fetch(request: Request, on_bytes: OnBytes, feed: Feed | None = None) -> Response:
    if request.url.startswith(GIVEN_FILES):
        return Response(404, {})
    network = await import_glue(_NETWORK)
    with ExitStack() as stack, translating(DownloadError):
        controller = js.AbortController.new()
        listener = create_proxy(lambda loaded, total: on_bytes(loaded, total or None))
        stack.callback(listener.destroy)
        client = {"signal": controller.signal, "onBytes": listener}
        if feed:
            client["feed"] = create_proxy(lambda chunk: feed(chunk.to_bytes()))
            stack.callback(client["feed"].destroy)
        stack.callback(controller.abort)
        return _response(await shielded(network.fetchFile(to_js(vars(request)), to_js(client))))


async def exchange(request: Request, body: bytes | None) -> Response:
    network = await import_glue(_NETWORK)
    with translating(DownloadError):
        return _response(await network.exchange(to_js(vars(request)), to_js(body)))


def _response(answer: Any) -> Response:
    return Response(answer.status, answer.headers.to_py(), lazy_bytes(answer.bytes), answer.validator)


async def install(pack: str) -> None:
    if network := bundled_glue(_NETWORK):
        with translating(DownloadError):
            await network.urlResolver.installPack(pack)


async def from_npm(name: str) -> bytes | None:
    return None
