"""Waiting for work that runs beside other work."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

T = TypeVar("T")


async def together(*work: Awaitable[Any]) -> list[Any]:
    """Run the work at the same time, and return its results in order.

    The first failure cancels the rest, which `gather` does not do. It is raised as itself, where `TaskGroup` would
    wrap it in a group.
    """
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


async def shielded(work: asyncio.Future[T]) -> T:
    """Wait without passing a cancellation on. `asyncio.shield` would log a failure that nobody waits for any more."""
    work.add_done_callback(lambda _: work.cancelled() or work.exception())
    await asyncio.wait([work])
    return work.result()
