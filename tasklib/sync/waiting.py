"""Waiting for asynchronous work from code that has no `await`."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from tasklib.core.errors import BackendError
from tasklib.host import IN_BROWSER

T = TypeVar("T")
Wait = Callable[[Coroutine[Any, Any, Any]], Any]


def wait(work: Coroutine[Any, Any, T]) -> T:
    with _waiter() as wait_for:
        outcome: T = wait_for(work)
        return outcome


def each(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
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


def _waiter() -> AbstractContextManager[Wait]:
    if IN_BROWSER:
        return nullcontext(_suspend)
    from tasklib.sync.loops import own_loop

    return own_loop()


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
