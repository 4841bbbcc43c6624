"""Where the time of one `predict` goes. The page is isolated for its finer clock, and the network has one thread."""

from statistics import median

from benchmarks.site import browser, case
from benchmarks.tables import MODELS, head, row


def main() -> None:
    head("Model", "Pixels", "Pre-processing", "Inference", "Post-processing", "Messages")
    with browser(isolated=True) as call:
        for name in MODELS:
            row(name, *map(median, zip(*call("stages", "measure", **case(name), threads=1), strict=True)))
