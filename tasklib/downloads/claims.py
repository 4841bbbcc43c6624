"""Which cached files are in use, so that the cache's limit spares them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from weakref import WeakSet

from tasklib.core.settings import settings
from tasklib.host import host


class Claim:
    """The files of one load. They are in use while anything refers to this."""

    def __init__(self) -> None:
        self.keys: set[str] = set()


_current: ContextVar[Claim | None] = ContextVar("claim", default=None)
_claims: WeakSet[Claim] = WeakSet()
_ever_claimed: set[str] = set()


def current() -> Claim | None:
    return _current.get()


def add(key: str) -> None:
    """Note a file of the load that is under way, by its hash if that is known, and else by its URL."""
    if claim := current():
        claim.keys.add(key)
        _ever_claimed.add(key)


@asynccontextmanager
async def claiming() -> AsyncIterator[None]:
    """Mark a load. Once it has succeeded, the cache is brought under its limit."""
    limit, claim = settings.cache_bytes, Claim()
    _claims.add(claim)
    token = _current.set(claim)
    try:
        yield
    finally:
        _current.reset(token)
    if limit is not None:
        in_use = {key for each in list(_claims) for key in list(each.keys)}
        await host.trim_cache(limit, in_use, _ever_claimed - in_use)
