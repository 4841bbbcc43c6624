"""`--jobs`: running the inputs in several processes, and taking their outcomes in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import tasklib
from tasklib.cli.jobs import Job, Outcome, Routine
from tasklib.sync.waiting import wait

_MOST_AT_ONCE = 16
_AHEAD = 8
"""How many chunks for each process may wait behind a slow one. Their outcomes are held in memory."""
_SECONDS_TO_TIDY_UP = 2


@dataclass
class Worker:
    """What each process is handed, through a pipe."""

    task: str
    options: Mapping[str, Any] = field(repr=False)
    routine: Routine
    model: tasklib.Model[Any] | None = None
    is_busy: bool = False

    async def run(self, jobs: Sequence[Job]) -> list[list[Outcome]]:
        self.model = self.model or await tasklib.load(self.task, **self.options)
        return [[outcome async for outcome in self.routine.outcomes(self.model, job)] for job in jobs]

    def stop(self, *_: object) -> None:
        """Leave no draft behind. Between two chunks, half an answer must not be left in the pipe either."""
        timer = threading.Timer(_SECONDS_TO_TIDY_UP, os._exit, [1])
        timer.daemon = True
        timer.start()
        if self.is_busy:
            raise SystemExit


_worker: Worker


def in_order(worker: Worker, jobs: Sequence[Job], count: int, *, are_brief: bool) -> Iterator[list[Outcome]]:
    """Yield the outcomes of each job. Those that `are_brief` go in chunks, since a message can cost as much as one."""
    size = max(1, min(_MOST_AT_ONCE, len(jobs) // (32 * count))) if are_brief else 1
    # A forked process would inherit the runtimes without their threads.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start, (worker,))
    others = set(multiprocessing.active_children())
    submitted = (pool.submit(_run, jobs[start : start + size]) for start in range(0, len(jobs), size))
    try:
        waiting = deque(islice(submitted, _AHEAD * count))
        while waiting:
            yield from waiting.popleft().result()
            waiting += islice(submitted, 1)
    except BrokenProcessPool as error:
        raise tasklib.BackendError("A process of --jobs died, perhaps for lack of memory. Try fewer.") from error
    except BaseException:
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start(worker: Worker) -> None:
    global _worker
    _worker = worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which then stops this one.
    signal.signal(signal.SIGTERM, worker.stop)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's processes would wait for ever once their parent is killed."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _run(jobs: Sequence[Job]) -> list[list[Outcome]]:
    try:
        _worker.is_busy = True
        return wait(_worker.run(jobs))
    except SystemExit:
        os._exit(1)
    finally:
        _worker.is_busy = False
