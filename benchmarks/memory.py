"""How much memory the browser's page takes, with its workers. Only Linux tells."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def peak_megabytes() -> float:
    return _largest_renderer("VmHWM")


@contextmanager
def sampled() -> Iterator[dict[float, float]]:
    """Fill a map from the time to the megabytes in use, for as long as the block runs."""
    samples: dict[float, float] = {}
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.25):
            samples[time.time()] = _largest_renderer("VmRSS")

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def _largest_renderer(measure: str) -> float:
    sizes = [0]
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_renderer = b"--type=renderer" in (process / "cmdline").read_bytes()
            if is_renderer and (size := re.search(rf"{measure}:\s+(\d+)", (process / "status").read_text())):
                sizes.append(int(size[1]))
    return max(sizes) / 1000
