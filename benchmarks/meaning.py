"""Embedding 200 sentences beside Transformers.js, and a search beside the bare matrix product."""

import asyncio
import re
from statistics import median
from time import perf_counter

import numpy as np

import tasklib
from benchmarks.site import browser
from benchmarks.tables import head, row, spread
from tools.harness import xquad
from tools.harness.exports import MINILM, minilm

_ROWS = 100_000


def main() -> None:
    pairs, _ = xquad.questions(every=11)
    sentences = [text for question, passage in pairs[:100] for text in (question, re.split(r"(?<=\.) ", passage)[0])]
    minilm()
    head("Page", "tasklib", "Transformers.js, 16 at a time", "One at a time", "Over the faster")
    for isolated in (False, True):
        with browser(isolated=isolated) as call:
            ours, *theirs = call("texts", "embeddings", name=f"hub/{MINILM}", sentences=sentences)
        ratio = median(ours) / min(map(median, theirs))
        row("isolated" if isolated else "plain", *map(spread, (ours, *theirs)), ratio)
    print()
    asyncio.run(_search())


async def _search() -> None:
    vectors = np.random.default_rng(0).normal(size=(_ROWS, 384)).astype(np.float32)  # noqa: TID251 (On CPython.)
    vectors /= np.sqrt((vectors * vectors).sum(axis=1, keepdims=True))
    items = list(map(tasklib.EmbeddingResult, vectors))
    index = tasklib.Index(await tasklib.load("text-embedding", minilm(), pooling="mean"))
    halves = []
    for half in (items[: _ROWS // 2], items[_ROWS // 2 :]):
        start = perf_counter()
        for item in half:
            await index.add([item])
        halves.append(perf_counter() - start)
    ours, bare = [], []
    for item in items[:100]:
        start = perf_counter()
        await index.search(item)
        middle = perf_counter()
        vectors @ item.embedding
        ours.append(1000 * (middle - start))
        bare.append(1000 * (perf_counter() - middle))
    head("Search of 100,000 rows", "Bare product", "Ratio", "Adding the second half, over the first")
    row(spread(ours), spread(bare), median(ours) / median(bare), halves[1] / halves[0])
