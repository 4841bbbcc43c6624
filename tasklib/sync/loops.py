"""The event loops on which `tasklib.sync` runs its work."""

import asyncio
import atexit
import os
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from tasklib.host.native import threads

T = TypeVar("T")

_MOST_IDLE = 2


class _Loop(asyncio.SelectorEventLoop):
    def run_in_executor(self, executor: Any, func: Callable[..., T], *args: Any) -> "asyncio.Future[T]":  # type: ignore[override]
        """Python's own pool keeps its threads, and takes no work once the main thread has ended."""
        return asyncio.wrap_future(threads.started(partial(func, *args)), loop=self)


_idle: list[_Loop] = []


@contextmanager
def own_loop() -> Iterator[Callable[[Coroutine[Any, Any, Any]], Any]]:
    """Yield what runs work to its end. Each caller has a loop to itself, so threads and nested calls do not meet."""
    try:
        loop = _idle.pop()
    except IndexError:
        loop = _Loop()
    try:
        yield partial(_run, loop)
    finally:
        if unfinished := asyncio.all_tasks(loop):  # A failure has left them, and they must still tidy up.
            _run(loop, _cancel(unfinished))
        if len(_idle) < _MOST_IDLE:
            _idle.append(loop)
        else:
            loop.close()


async def _cancel(tasks: set[asyncio.Task[Any]]) -> None:
    while tasks:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        tasks = asyncio.all_tasks() - {asyncio.current_task()}


def _run(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    task = loop.create_task(work)
    if _has_running_loop():  # As in Jupyter. A thread can run only one.
        helper = threads.started(partial(loop.run_until_complete, task))
        try:
            return helper.result()
        finally:
            loop.call_soon_threadsafe(task.cancel)
            wait([helper])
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


def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


atexit.register(_close_idle)
if hasattr(os, "register_at_fork"):  # A child must not share their descriptors.
    os.register_at_fork(before=_close_idle)
