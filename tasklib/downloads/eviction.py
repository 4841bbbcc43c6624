"""Keeping the cache under its limit."""

from collections.abc import Collection

from tasklib.host import cache


async def trim(limit: int, in_use: Collection[str]) -> None:
    """Remove the least recently used files until the rest take `limit` bytes, or are all in use."""
    entries = sorted(await cache.usage(), key=lambda entry: entry.last_use)
    excess, unwanted = sum(entry.size for entry in entries) - limit, []
    for entry in entries:
        if excess > 0 and entry.size and entry.key not in in_use and not entry.starts_python:
            unwanted.append(entry.key)
            excess -= entry.size
    await cache.evict(unwanted)
