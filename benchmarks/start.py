"""From the script tag to the first result, in a new browser and on a second visit."""

import random
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.link import as_sent
from benchmarks.site import PEERS, browser, case
from benchmarks.tables import head, row, spread
from tools.harness.downloads import DIST, first_visit_files, npm_package
from tools.harness.loopback import Routes

_CONTENDERS = ("tasklib", "mediapipe")
_MEGABITS = 50

Visits = dict[str, list[dict[str, Any]]]
"""For each contender, what start.js measured in each round."""


def main() -> None:
    first, second = _measure(rounds=7, visits=2)
    _compress_beforehand()
    [throttled] = _measure(rounds=3, visits=1, megabits=_MEGABITS)

    head("", "tasklib", "MediaPipe", "Ratio")
    _compare("First visit", first, "milliseconds")
    _compare("Second visit", second, "milliseconds")
    _compare(f"First visit at {_MEGABITS} Mbit/s", throttled, "milliseconds")
    _compare("Longest stall of the page", first, "stall")

    print()
    head("Reached after", "First visit", "Second visit")
    for phase in sorted(first["tasklib"][0]["phases"], key=lambda phase: _reached(first, phase)):
        row(phase, _reached(first, phase), _reached(second, phase))

    size = sum(len(as_sent(path)) for path in first_visit_files(DIST))
    print(f"\nGzipped, without the model: {size / 1e6:.2f} MB.", end=" ")
    print(f"The script tag: {len(as_sent(DIST / 'tasklib.js')) / 1e3:.1f} KB.")


def _measure(rounds: int, visits: int, megabits: float | None = None) -> list[Visits]:
    """Each contender gets a new browser in each round, in a new order."""
    measured: list[Visits] = [{name: [] for name in _CONTENDERS} for _ in range(visits)]
    reporting = (DIST / "python.mjs").read_bytes() + Path(__file__).with_name("start-marks.js").read_bytes()
    routes: Routes = {} if megabits else {"/dist/python.mjs": reporting}
    for _ in range(rounds):
        for name in random.sample(_CONTENDERS, len(_CONTENDERS)):
            with browser(megabits=megabits, routes=routes) as call:
                for visit in measured:
                    visit[name].append(call("start", "firstResult", **case("MobileNet"), threads=1, contender=name))
    return measured


def _compress_beforehand() -> None:
    for path in first_visit_files(DIST):
        as_sent(path)
    for path in npm_package(PEERS["mediapipe"]).rglob("vision_wasm_internal.*"):
        as_sent(path)


def _compare(title: str, visits: Visits, figure: str) -> None:
    ours, peer = ([visit[figure] for visit in visits[name]] for name in _CONTENDERS)
    row(title, *map(spread, (ours, peer)), median(ours) / median(peer))


def _reached(visits: Visits, phase: str) -> int:
    return round(float(median(visit["phases"][phase] for visit in visits["tasklib"])))
