"""Requests and the cache in a browser. A file's bytes stay in JavaScript."""

import asyncio
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import js
from pyodide.ffi import create_proxy

from tasklib.core.errors import DownloadError
from tasklib.host.browser.javascript import bundled_glue, import_glue, lazy_bytes, to_array, to_js, translating
from tasklib.host.interface import CachedFile, OnBytes, Request, Response, Stored, Usage

_NETWORK, _CACHE = "host/browser/network.js", "host/browser/cache.js"


def locate(reference: str) -> str:
    """A file in Pyodide's file system if there is one, or else a URL relative to the page."""
    base = js.document.baseURI if hasattr(js, "document") else js.location.href
    if Path(reference).exists() or not js.URL.canParse(reference, base):
        return reference
    return str(js.URL.new(reference, base).href)


def resolve(url: str) -> tuple[str, str | None]:
    network = bundled_glue(_NETWORK)  # Only the script tag has a folder.
    found = network.urlResolver.resolveUrl(url) if network else None
    return (found.url, getattr(found, "sha256", None)) if found else (url, None)


async def fetch(request: Request, on_bytes: OnBytes) -> Response:
    network = await import_glue(_NETWORK)
    with ExitStack() as stack, translating(DownloadError):
        controller = js.AbortController.new()
        listener = create_proxy(lambda loaded, total: on_bytes(loaded, total or None))
        stack.callback(listener.destroy)
        stack.callback(controller.abort)
        client = to_js({"signal": controller.signal, "onBytes": listener})
        return _response(await asyncio.shield(network.fetchFile(to_js(vars(request)), client)))


async def exchange(request: Request, body: bytes | None) -> Response:
    network = await import_glue(_NETWORK)
    with translating(DownloadError):
        return _response(await network.exchange(to_js(vars(request)), to_js(body)))


def _response(answer: Any) -> Response:
    return Response(answer.status, answer.headers.to_py(), lazy_bytes(answer.bytes), answer.validator)


async def from_npm(name: str) -> bytes | None:
    return None


async def stored(key: str) -> Stored | None:
    entry = await (await import_glue(_NETWORK)).stored(key)
    return None if entry is None else Stored(entry.url, lazy_bytes(entry.bytes), entry.validator)


async def store(key: str, entry: Stored) -> None:
    record = {"url": entry.url, "bytes": to_array(entry.data), "validator": entry.validator}
    (await import_glue(_CACHE)).put(key, to_js(record))


async def has_stored(keys: Collection[str]) -> bool:
    return bool(await (await import_glue(_CACHE)).has(to_js(list(keys))))


async def cache_usage() -> list[Usage]:
    return [Usage(it.key, it.size, it.lastUse, it.startsPython) for it in await (await import_glue(_CACHE)).usage()]


async def evict(keys: Collection[str]) -> None:
    await (await import_glue(_CACHE)).evict(to_js(list(keys)))


async def list_cache() -> list[CachedFile]:
    return [CachedFile(file.url, file.size) for file in await (await import_glue(_CACHE)).listCache()]


async def clear_cache(url: str | None) -> None:
    await (await import_glue(_CACHE)).clearCache(url)
