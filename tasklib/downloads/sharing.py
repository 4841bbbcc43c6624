"""What the loads of a program have in common: the transfers under way, and which cached files are in use."""

import asyncio
from weakref import WeakSet

from tasklib.core.concurrency import shielded
from tasklib.core.content import Content
from tasklib.downloads.policy import Download, Wanted, obtain
from tasklib.host import cache
from tasklib.host.interface import OnBytes


class Claim:
    """The cache's keys of one model's files. They are in use until this is released, or dropped."""

    def __init__(self) -> None:
        self.keys: set[str] = set()
        self.needs_server = False
        self.is_released = False

    def release(self) -> None:
        self.is_released = True

    async def is_cached(self) -> bool:
        return not self.needs_server and await cache.has(self.keys)


class _Transfer:
    def __init__(self, wanted: Wanted) -> None:
        self.listeners: list[OnBytes] = []
        self.task = asyncio.ensure_future(obtain(wanted, self._report))

    def _report(self, loaded: int, total: int | None) -> None:
        for listener in self.listeners:
            listener(loaded, total)


class Shared:
    def __init__(self) -> None:
        self.packages: dict[str, Content] = {}
        """The runtimes' files by key. They are fetched once, and are in use for good."""
        self._claims: WeakSet[Claim] = WeakSet()
        self._transfers: dict[tuple[asyncio.AbstractEventLoop, Wanted], _Transfer] = {}

    def claim(self) -> Claim:
        self._claims.add(claim := Claim())
        return claim

    async def trim_cache(self, limit: int) -> None:
        """Remove the least recently used files until the rest take `limit` bytes, or are all in use."""
        in_use = set(self.packages).union(*(claim.keys for claim in list(self._claims) if not claim.is_released))
        entries = sorted(await cache.usage(), key=lambda entry: entry.last_use)
        excess, unwanted = sum(entry.size for entry in entries) - limit, []
        for entry in entries:
            if excess > 0 and entry.size and entry.key not in in_use and not entry.starts_python:
                unwanted.append(entry.key)
                excess -= entry.size
        await cache.evict(unwanted)

    async def obtain(self, wanted: Wanted, on_bytes: OnBytes) -> Download:
        """All who want a file under the same rules share one transfer, until the last of them is cancelled."""
        key = asyncio.get_running_loop(), wanted
        if key not in self._transfers:
            self._transfers[key] = _Transfer(wanted)
        transfer = self._transfers[key]
        transfer.listeners.append(on_bytes)
        try:
            return await shielded(transfer.task)
        finally:
            transfer.listeners.remove(on_bytes)
            if not transfer.listeners:
                transfer.task.cancel()
                del self._transfers[key]
