"""Letting a short call pass a long one in a browser, where Python and the engines share one thread.

A call takes many turns of the event loop to fetch and decode its input. Beside a long job, each would wait for one
of that job's steps. So between its steps, a long job pauses for the calls that have only just begun.
"""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from tasklib.host import IN_BROWSER, host

_GRACE_SECONDS = 2
"""For how long after its start a call is waited for. One whose download stalls holds nobody up for longer."""
_EXPECTED_SECONDS = 0.1
_BUSY_SECONDS = 0.04
"""For how long a call may go on before it lets events in. A video's frame takes less, and so is spared that."""


@dataclass(eq=False)
class _Call:
    is_long: bool
    has_stepped: bool = False
    start: float = field(default_factory=time.monotonic)
    busy_since: float = field(default_factory=time.monotonic)
    out_of_the_way: asyncio.Event = field(default_factory=asyncio.Event)


_current: ContextVar[_Call | None] = ContextVar("call", default=None)
_short_calls: set[_Call] = set()


@contextmanager
def call(*, is_long: bool = False) -> Iterator[None]:
    """Mark a load or a prediction. It counts as short until its second step, unless it is known to be long."""
    if not IN_BROWSER or _current.get():
        yield
        return
    this = _Call(is_long)
    token = _current.set(this)
    if not is_long:
        _short_calls.add(this)
    try:
        yield
    finally:
        _leave(this)
        _current.reset(token)


async def before_step() -> None:
    """Wait, if this call is a long one and others have just begun."""
    if (this := _current.get()) is None:
        return
    if this.has_stepped:
        this.is_long = True
        _leave(this)
    this.has_stepped = True
    if not this.is_long:
        return
    if time.monotonic() - this.busy_since > _BUSY_SECONDS:
        await host.let_events_in()
        this.busy_since = time.monotonic()
    for other in list(_short_calls):
        if (remaining := other.start + _GRACE_SECONDS - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(other.out_of_the_way.wait(), remaining)


def expect_call() -> None:
    """Make long jobs wait a moment for a call that is about to come."""
    expected = _Call(is_long=False)
    _short_calls.add(expected)
    asyncio.get_running_loop().call_later(_EXPECTED_SECONDS, _leave, expected)


def _leave(this: _Call) -> None:
    _short_calls.discard(this)
    this.out_of_the_way.set()
