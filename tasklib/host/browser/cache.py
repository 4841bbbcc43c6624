"""The cache in a browser, which cache.js keeps. A file's bytes stay in JavaScript."""

from collections.abc import Collection

from tasklib.host.browser.javascript import import_glue, lazy_bytes, to_array, to_js
from tasklib.host.interface import CachedFile, Stored, Usage

_CACHE = "host/browser/cache.js"


async def read(key: str) -> Stored | None:
    entry = await (await import_glue("host/browser/network.js")).stored(key)  # That may have begun to read it.
    return None if entry is None else Stored(entry.url, lazy_bytes(entry.bytes), entry.validator)


async def write(key: str, entry: Stored) -> None:
    record = {"url": entry.url, "bytes": to_array(entry.data), "validator": entry.validator}
    (await import_glue(_CACHE)).put(key, to_js(record))


async def has(keys: Collection[str]) -> bool:
    return bool(await (await import_glue(_CACHE)).has(to_js(list(keys))))


async def usage() -> list[Usage]:
    return [Usage(it.key, it.size, it.lastUse, it.startsPython) for it in await (await import_glue(_CACHE)).usage()]


async def evict(keys: Collection[str]) -> None:
    await (await import_glue(_CACHE)).evict(to_js(list(keys)))


async def files() -> list[CachedFile]:
    return [CachedFile(file.url, file.size) for file in await (await import_glue(_CACHE)).listCache()]


async def clear(url: str | None) -> None:
    await (await import_glue(_CACHE)).clearCache(url)
