"""Models that are built from checkpoints, beside Transformers.js and onnxruntime on their ONNX exports."""

import asyncio
import re
import time
from pathlib import Path
from statistics import median
from typing import Any

import tasklib
from benchmarks.site import browser
from benchmarks.tables import head, row
from tools.harness import xquad
from tools.harness.exports import checkpoint, converted, minilm
from tools.harness.loopback import DATA, Routes

_CASES = {
    "sst2": ("sentiment-detection", "text-classification"),
    "squad": ("question-and-answer", "question-answering"),
    "ner": ("entity-recognition", "token-classification"),
    "minilm": ("text-embedding", "feature-extraction"),
    "vit": ("image-classification", "image-classification"),
    "dinov2": ("image-embedding", "image-feature-extraction"),
    "resnet": ("image-classification", "image-classification"),
    "detr": ("object-detection", "object-detection"),
}
_ROUNDS = 5
_BUILDS = 10
"""A build's peak depends on when the browser collects garbage, so one would not do."""


def main() -> None:
    times, peaks = zip(*(_build() for _ in range(_BUILDS)), strict=True)
    print(
        f"Building DistilBERT {_BUILDS} times, with its download over loopback: {min(times):.0f} to {max(times):.0f}."
    )
    print(f"Peak: {min(peaks):.0f} to {max(peaks):.0f} MB.\n")
    head("Model", "Export", "Where", "Threads", "tasklib", "The export", "Ratio")
    for name, (task, their_task) in _CASES.items():
        is_picture = task.startswith(("image", "object"))
        export = minilm() if name == "minilm" else converted(name)
        dtype = "q8" if (export / "onnx/model_quantized.onnx").exists() else "fp32"
        settings = {"name": name, "task": task, "theirTask": their_task, "dtype": dtype, "rounds": _ROUNDS}
        routes: Routes = {f"/checkpoints/{name}/": checkpoint(name), f"/exports/{name}/": export}
        for threads in (1, 2):
            with browser(isolated=threads > 1, routes=routes) as call:
                inputs = [("/data/images/burger.jpg",)] if is_picture else _texts(name)
                ours, theirs = map(median, call("checkpoints", "measure", **settings, inputs=inputs).values())
            row(name, dtype, "Chromium", threads, ours, theirs, ours / theirs)
        inputs = [(str(DATA / "images/burger.jpg"),)] if is_picture else _texts(name)
        ours, theirs = asyncio.run(_on_cpython(task, [checkpoint(name), export], inputs))
        row(name, dtype, "CPython", 1, ours, theirs, ours / theirs)


def _build() -> tuple[float, float]:
    with browser(routes={"/checkpoints/sst2/": checkpoint("sst2")}) as call:
        return call("checkpoints", "build", name="sst2"), _renderers_peak()


def _texts(name: str) -> list[Any]:
    """They are of mixed lengths."""
    if name == "squad":
        return xquad.questions(every=200)[0]
    reviews = (DATA / "eval/reviews/yelp_labelled.txt").read_text().splitlines()[: 199 if name == "minilm" else 8]
    return [(xquad.passage(80),), *((line.split("\t")[0],) for line in reviews)]


async def _on_cpython(task: str, folders: list[Path], inputs: list[Any]) -> list[float]:
    options: dict[str, Any] = {"pooling": "mean"} if task == "text-embedding" else {}
    models = [await tasklib.load(task, folder, num_threads=1, **options) for folder in folders]
    times: list[list[float]] = [[], []]
    for _ in range(1 + _ROUNDS):
        for model, own in zip(models, times, strict=True):
            start = time.perf_counter()
            for arguments in inputs:
                await model.predict(*arguments)
            own.append(1000 * (time.perf_counter() - start) / len(inputs))
    return [median(own[1:]) for own in times]


def _renderers_peak() -> float:
    """The most memory that any of Chromium's page processes has had, as Linux records it."""
    peaks: list[int] = []
    for process in Path("/proc").glob("[0-9]*"):
        if process.exists() and b"--type=renderer" in (process / "cmdline").read_bytes():
            peaks += map(int, re.findall(r"VmHWM:\s+(\d+)", (process / "status").read_text()))
    return max(peaks) / 1000
