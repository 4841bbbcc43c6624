"""How the time and memory of Q&A grow with the passage."""

import asyncio
import tracemalloc
from time import perf_counter

import tasklib
from benchmarks.site import browser
from benchmarks.tables import head, row
from tools.harness import xquad
from tools.harness.exports import converted

_QUESTION, _FACT = "Who opened the vault?", " The vault was opened by Marisol Quintero Vega."


async def _on_cpython(passage: str) -> tuple[str, float, float]:
    model = await tasklib.load("question-and-answer", converted("squad"))
    start = perf_counter()
    text = (await model.predict(_QUESTION, passage)).answers[0].text
    seconds = perf_counter() - start
    tracemalloc.start()
    await model.predict(_QUESTION, passage)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return text, seconds, peak / 1e6


def main() -> None:
    passages = {count: xquad.passage(count) + _FACT for count in (2000, 20_000)}
    converted("squad")
    with browser(isolated=True) as call:
        in_browser = call("texts", "answers", pairs=[(_QUESTION, passage) for passage in passages.values()])
    head("Words", "Answer", "CPython, s", "Its peak beside the model, MB", "Chromium, s", "Its Python heap, MB")
    for (count, passage), found in zip(passages.items(), in_browser, strict=True):
        row(f"{count:,}", *asyncio.run(_on_cpython(passage)), found["milliseconds"] / 1000, round(found["heap"] / 1e6))
