"""Waiting for asynchronous work from code that has no `await`."""

import asyncio
import atexit
import os
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from tasklib.errors import BackendError
from tasklib.host import IN_BROWSER

T = TypeVar("T")
Wait = Callable[[Coroutine[Any, Any, Any]], Any]

_idle_loops: list[asyncio.AbstractEventLoop] = []
"""A loop keeps its threads, which take longer to start than a small model takes to run."""


def wait(work: Coroutine[Any, Any, T]) -> T:
    with _waiter() as wait_for:
        outcome: T = wait_for(work)
        return outcome


def each(items: AsyncGenerator[T, None]) -> Iterator[T]:
    """Yield a generator's items, and close it when the caller stops."""

    async def following() -> list[T]:
        async for item in items:
            return [item]
        return []

    async def close() -> None:
        await items.aclose()

    with _waiter() as wait_for:
        try:
            while found := wait_for(following()):
                yield found[0]
        finally:
            wait_for(close())


@contextmanager
def _waiter() -> Iterator[Wait]:
    """Each caller has a loop to itself, so that threads, and calls inside calls, do not meet."""
    if IN_BROWSER:
        yield _suspend
        return
    try:
        loop = _idle_loops.pop()
    except IndexError:
        loop = asyncio.new_event_loop()
    try:
        yield lambda work: _run(loop, work)
    finally:
        _idle_loops.append(loop)


def _suspend(work: Coroutine[Any, Any, T]) -> T:
    from pyodide.ffi import can_run_sync, run_sync

    if not can_run_sync():
        work.close()
        raise BackendError(
            "tasklib.sync needs a browser with JSPI, and code that was started with runPythonAsync. "
            "Use `await` on tasklib's own functions instead."
        )
    outcome: T = run_sync(work)
    return outcome


def _run(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    task = loop.create_task(work)
    if _has_running_loop():  # As in Jupyter. A thread can run only one.
        with ThreadPoolExecutor(1) as helper:
            try:
                return helper.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)
    try:
        return loop.run_until_complete(task)
    finally:
        if task.cancel():  # Ctrl-C has stopped the loop, and the work must still tidy up.
            with suppress(asyncio.CancelledError):
                loop.run_until_complete(task)
        elif not task.cancelled():
            task.exception()  # Otherwise asyncio would log a Ctrl-C that came inside the work.


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _close_loops() -> None:
    while _idle_loops:
        _idle_loops.pop().close()


if not IN_BROWSER:
    atexit.register(_close_loops)
    if hasattr(os, "register_at_fork"):  # A child has none of their threads.
        os.register_at_fork(before=_close_loops)
