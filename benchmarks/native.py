"""`predict` on CPython beside tflite-support, on a decoded photo. Both run in that library's environment."""

import asyncio
import subprocess
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from PIL import Image

import tasklib
from benchmarks.tables import MODELS, head, row, spread
from scripts.downloads import BUILD, ROOT
from scripts.loopback import DATA

_TASKS = {"classify": "ImageClassifier", "detect": "ObjectDetector", "segment": "ImageSegmenter"}
_OURS = {"classify": "image-classification", "detect": "object-detection", "segment": "image-segmentation"}


def main() -> None:
    if (python := BUILD / "venv-tflite-runtime/bin/python").exists():
        subprocess.run([python, "-m", "benchmarks.native"], cwd=ROOT, check=True)
    else:
        print("Not run: tflite-support needs Python 3.11 on Linux.")


async def _measure(name: str) -> None:
    from tflite_support.task import core, vision

    job, file, photo, expected = MODELS[name]
    path, pixels = DATA / f"models/{file}.tflite", np.array(Image.open(DATA / f"images/{photo}.jpg"))
    options = getattr(vision, f"{_TASKS[job]}Options")(core.BaseOptions(str(path), num_threads=1))
    if job != "segment":
        getattr(options, "detection_options" if job == "detect" else "classification_options").max_results = 3
    peer = getattr(getattr(vision, _TASKS[job]).create_from_options(options), job)
    limit: dict[str, Any] = {} if job == "segment" else {"max_results": 3}
    model = await tasklib.load(_OURS[job], path, num_threads=1, **limit)
    ours, theirs = [], []
    for _ in range(100):
        start = perf_counter()
        result = await model.predict(pixels)
        between = perf_counter()
        found = peer(vision.TensorImage.create_from_array(pixels))
        theirs.append(1000 * (perf_counter() - between))
        ours.append(1000 * (between - start))
    if not any(finding.text.startswith(expected) for finding in result._rows()) or expected not in str(found):
        raise RuntimeError(f"An answer for {name} lacks {expected}.")
    row(name, spread(ours), spread(theirs), median(ours) / median(theirs))


if __name__ == "__main__":
    head("Model", "tasklib", "tflite-support", "Ratio")
    for model_name in MODELS:
        asyncio.run(_measure(model_name))
