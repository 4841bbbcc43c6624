"""Whisper beside Transformers.js on the same files: the time for a clip of 11 seconds, and the peak of memory."""

from statistics import median

from benchmarks.memory import peak_megabytes
from benchmarks.site import browser
from benchmarks.tables import head, row, spread
from tools.harness.exports import WHISPER, whisper

_CASE = {"name": f"hub/{WHISPER}", "clip": "/data/audio/jfk.wav", "word": "Americans"}
_CONTENDERS = ["tasklib", "peer"]


def main() -> None:
    whisper()
    head("Page", "tasklib", "Transformers.js", "Ratio")
    for isolated in (False, True):
        with browser(isolated=isolated) as call:
            ours, peer = call("speech", "transcribe", contenders=_CONTENDERS, rounds=6, **_CASE).values()
        row("isolated" if isolated else "plain", spread(ours), spread(peer), median(ours) / median(peer))
    print()
    head("Library", "The page's peak, in MB")
    for contender in _CONTENDERS:
        with browser() as call:
            call("speech", "transcribe", contenders=[contender], rounds=2, **_CASE)
            row(contender, round(peak_megabytes()))
