"""How time and memory grow with a recording's length: one sentence over and over, as an MP3 in stereo."""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import av

import tasklib.sync
from benchmarks.memory import peak_megabytes
from benchmarks.site import browser
from benchmarks.tables import head, row
from tools.harness.exports import EXPORTS, WHISPER, whisper
from tools.harness.loopback import DATA

_REPEATS = {6: 33, 60: 330}
"""For some minutes, how often the clip of 11 seconds fills them."""
_WORD = "Americans"


def main() -> None:
    whisper()
    head("Host", "Minutes", "Sentences said", "Found", "Seconds", "Peak, MB")
    for minutes, repeats in _REPEATS.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # A process's peak never falls.
            row("CPython", minutes, repeats, *fresh.submit(_on_cpython, _recording(repeats)).result())
    for minutes, repeats in _REPEATS.items():
        with browser(isolated=True) as call:
            text, seconds = call("speech", "long", name=f"hub/{WHISPER}", url=f"/exports/{_recording(repeats).name}")
            row("Chromium", minutes, repeats, text.count(_WORD), round(seconds), round(peak_megabytes()))


def _on_cpython(path: Path) -> tuple[int, int, int]:
    with tasklib.sync.load("speech-recognition", whisper()) as model:
        start = perf_counter()
        text = model.predict(path).text
    return text.count(_WORD), round(perf_counter() - start), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000


def _recording(repeats: int) -> Path:
    path = EXPORTS / f"jfk-{repeats}.mp3"
    if path.exists():
        return path
    with av.open(str(DATA / "audio/jfk.wav")) as clip:
        frames = list(clip.decode(audio=0))
    draft = path.with_suffix(".draft")
    with av.open(str(draft), "w", "mp3") as container:
        stream = container.add_stream("mp3", rate=44_100, layout="stereo")
        for frame in frames * repeats:
            frame.pts = None
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return draft.replace(path)
