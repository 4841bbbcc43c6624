"""`predict(img)` from the page's side, beside the JavaScript peers and the bare runtime."""

import os
from statistics import median

from benchmarks.site import browser, case
from benchmarks.tables import MODELS, head, row, spread


def main() -> None:
    peers = ("Old package", "MediaPipe", "Ratio")
    head("Model", "Threads", "tasklib", *peers, "Bare", "Batch / bare", "Stream / bare")
    for name in MODELS:
        best = float("inf")  # A peer that is slower with threads is held to its time without them.
        for threads in (1, max(2, min(4, os.cpu_count() or 1))):
            with browser(isolated=threads > 1) as call:
                times = call("pictures", "measure", **case(name), threads=threads)
            middle = {contender: median(values) for contender, values in times.items()}
            best = min(best, middle["old"], middle["mediapipe"])
            row(
                name,
                threads,
                *(spread(times[contender]) for contender in ("tasklib", "old", "mediapipe")),
                middle["tasklib"] / best,
                spread(times["bare"]),
                *(middle[form] / middle["bare"] for form in ("batch", "stream")),
            )
