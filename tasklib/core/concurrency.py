"""Waiting for several things at once."""

import asyncio
from collections.abc import Awaitable
from typing import Any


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
