"""`tasklib run --jobs 2` on a folder, beside one process on one thread. The times include each command's start."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.tables import MODELS, head, row
from tools.harness.loopback import DATA

_PHOTOS = 800
_WAYS = {
    "One process on one thread": ("--num-threads", "1"),
    "One process on two threads": ("--num-threads", "2"),
    "`--jobs 2`": ("--jobs", "2"),
}


def main() -> None:
    _, model, photo, _ = MODELS["SSD"]
    head("Way", "Seconds", "Seconds of CPU", "Photos a second", "Ratio")
    with TemporaryDirectory() as scratch:
        (photos := Path(scratch, "photos")).mkdir()
        for number in range(_PHOTOS):
            (photos / f"{number}.jpg").symlink_to(DATA / f"images/{photo}.jpg")
        run = [sys.executable, "-m", "tasklib", "run", "object-detection", str(photos)]
        times: list[float] = []
        tables = set()
        for way, flags in _WAYS.items():
            table, start, used = Path(scratch, f"{len(times)}.csv"), perf_counter(), _cpu_seconds()
            command = [*run, "--model", str(DATA / f"models/{model}.tflite"), "--csv", str(table), *flags]
            subprocess.run(command, env=os.environ | {"TASKLIB_CACHE": scratch}, check=True, capture_output=True)
            times.append(perf_counter() - start)
            tables.add(table.read_bytes())
            row(way, times[-1], _cpu_seconds() - used, round(_PHOTOS / times[-1]), times[0] / times[-1])
    if len(tables) > 1:
        raise RuntimeError("The tables differ.")


def _cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system
