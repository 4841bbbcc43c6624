"""The API without `await`: in a script, in threads, inside a running loop, and under Ctrl-C."""

import asyncio
import inspect
import io
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tasklib
from tasklib import sync
from tests.support.fake_engine import FakeEngine, model_on, signature
from tests.support.faults import stall
from tools.harness.downloads import ROOT


def meter(engine_type=FakeEngine):
    """Its score is a picture's brightness."""
    engine = engine_type(signature({"x": (1, 2, 2, 3)}, {"y": (1, 2)}), lambda x: [[[x.mean(), 0]]])
    loading = model_on(engine, "image-classification", labels=("a", "b"), mean=(0,), std=(100,), activation="none")
    return sync.Model(sync.wait(loading))


def grey(level):
    return np.full((2, 2, 3), level, np.uint8)


def level(result):
    return round(100 * result.classes[0].score)


@pytest.mark.parametrize("name", sync.__all__)
def test_it_takes_all_that_its_namesake_takes(name):
    ours, theirs = getattr(sync, name), getattr(tasklib, name)
    for member in dir(theirs) if inspect.isclass(theirs) else ():
        if not member.startswith("_") and callable(getattr(theirs, member)):
            assert (
                inspect.signature(getattr(ours, member)).parameters.keys()
                == inspect.signature(getattr(theirs, member)).parameters.keys()
            )
        assert member.startswith("_") or hasattr(ours, member)
    assert not inspect.iscoroutinefunction(ours)


def test_a_script(tiny):
    with meter() as model:
        assert [level(result) for result in model.stream(map(grey, (5, 6)))] == [5, 6]
        first, second = model.predict_batch([b"junk", grey(7)], on_error="return")
        assert type(first) is tasklib.InputError
        assert level(second) == 7
        inner = (grey(level(model.predict(grey(8))) + 1) for _ in "a")  # A call inside a call.
        assert [level(frame.result) for frame in model.watch(inner)] == [9]
    with pytest.raises(tasklib.ModelError, match="closed"):
        model.predict(grey(1))
    with sync.open_session(tiny / "free.onnx") as session:
        assert session.run({"a": [[1, 2, 3]], "b": [[1, 1, 1]]})["sum"].tolist() == [[2, 3, 4]]


def test_threads_share_a_model():
    model = meter()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda it: level(model.predict(grey(it))), range(1, 99))) == list(range(1, 99))


async def test_inside_a_running_loop():
    assert [level(result) for result in meter().stream([grey(3), grey(4)])] == [3, 4]


@pytest.mark.parametrize("is_in_a_loop", [False, True])
def test_ctrl_c_cancels_the_work(is_in_a_loop):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts out ignoring it.
    cancelled = []

    class Stalling(FakeEngine):
        async def _compute(self, inputs, indices):
            if inputs[0].any():
                return await super()._compute(inputs, indices)
            threading.Timer(0.05, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT)).start()
            try:
                return await asyncio.sleep(30)
            finally:
                cancelled.append(True)

    async def cell():
        model.predict(grey(0))

    model, loop = meter(Stalling), asyncio.new_event_loop()
    with pytest.raises(KeyboardInterrupt):
        loop.run_until_complete(cell()) if is_in_a_loop else model.predict(grey(0))
    loop.close()
    assert cancelled == [True]
    assert level(model.predict(grey(2))) == 2


def test_a_burst_leaves_no_threads_and_few_descriptors():
    model, barrier = meter(), threading.Barrier(30)
    Image.fromarray(grey(5)).save(file := io.BytesIO(), "PNG")

    def photos():
        barrier.wait()
        yield file.getvalue()

    threads, descriptors = set(threading.enumerate()), len(list(Path("/dev/fd").iterdir()))
    with ThreadPoolExecutor(30) as pool:
        assert list(pool.map(lambda _: [*map(level, model.stream(photos()))], range(30))) == [[5]] * 30
    for thread in set(threading.enumerate()) - threads:
        thread.join(5)
    assert set(threading.enumerate()) <= threads
    assert len(list(Path("/dev/fd").iterdir())) <= descriptors + 6


def test_a_thread_that_outlives_the_main_one_and_a_failed_load(tiny, site):
    site.routes["/stalls/config.json"] = stall
    program = ROOT / "tests/support/late_thread.py"
    done = subprocess.run([sys.executable, program, tiny, f"{site.url}/stalls/"], capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout == "failed\n[[2.0, 3.0, 4.0]]\n"
