"""Small objects in composed pictures of 1080x1920: `tiles=True` beside sahi's slicing of the same model."""

import os
import subprocess
from collections.abc import Callable
from importlib.util import find_spec
from statistics import median
from time import process_time
from typing import Any

import numpy as np

import tasklib
from benchmarks.tables import head, row
from tasklib.core.tensors import Array
from tools.harness import crowds
from tools.harness.downloads import BUILD, DIST, ROOT
from tools.harness.loopback import DATA

_PICTURES = 8
_YOLOX = {"model": DATA / "onnx/yolox/yolox_nano.onnx", "labels": DATA / "onnx/yolox/coco_classes.txt"}
_SSD = {"model": DATA / "models/coco_ssd_mobilenet_v1_1.0_quant_2018_06_29.tflite"}
_PEOPLE = {"allowlist": ["person"], "score_threshold": 0.5}
_CASES: dict[str, tuple[dict[str, Any], Callable[[], crowds.Subject], tuple[int, ...], int]] = {
    "BlazeFace": ({"model": "BlazeFace"}, crowds.face, (300, 200, 140, 100, 70, 70, 50, 50, 35, 35), 256),
    "YOLOX": (_YOLOX | _PEOPLE, crowds.person, (500, 300, 200, 140, 100, 100, 70, 70, 50, 50), 416),
    "SSD": (_SSD | _PEOPLE, crowds.person, (500, 300, 200, 140, 100, 100, 70, 70, 50, 50), 300),
}
"""The options of `load`, the subject, its widths in each picture, and the side of tasklib's smallest tiles."""

Find = Callable[[Array], list[crowds.Corners]]


def main() -> None:
    if not find_spec("sahi"):
        environment = os.environ | {"TASKLIB_CDN": str(DIST / "npm")}
        subprocess.run([BUILD / "venv-sahi/bin/python", "-m", __name__], cwd=ROOT, env=environment, check=True)
        return
    head("Model", "Way", "Recall", "Repeated", "False", "CPU time", "Over the whole image's")
    for name, (options, subject, widths, side) in _CASES.items():
        pictures = [crowds.crowd((1080, 1920), subject(), widths, seed) for seed in range(_PICTURES)]
        with tasklib.sync.load("object-detection", num_threads=1, **options) as model:
            _compare(name, _ways(model, side), [(np.asarray(picture), truth) for picture, truth in pictures])


def _ways(model: tasklib.sync.Model[Any], side: int) -> dict[str, Find]:
    from benchmarks.sahi_model import sliced

    def ours(tiles: bool) -> Find:
        return lambda pixels: [it.bounding_box.corners for it in model.predict(pixels, tiles=tiles).objects]

    return {
        "Whole image": ours(False),
        "`tiles=True`": ours(True),
        "sahi, its own size": sliced(model, None),
        f"sahi, slices of {side}": sliced(model, side),
    }


def _compare(name: str, ways: dict[str, Find], pictures: list[tuple[Array, list[crowds.Corners]]]) -> None:
    tallies: dict[str, list[crowds.Tally]] = {way: [] for way in ways}
    times: dict[str, list[float]] = {way: [] for way in ways}
    for pixels, truth in pictures:
        for way, find in ways.items():
            start = process_time()
            boxes = find(pixels)
            times[way].append(1000 * (process_time() - start))
            tallies[way].append(crowds.tally(boxes, truth))
    subjects, plain = sum(len(truth) for _, truth in pictures), median(times["Whole image"])
    for way in ways:
        found, repeated, false = np.sum(tallies[way], axis=0).tolist()
        time = median(times[way])
        row(name, way, f"{found} of {subjects}", repeated, false, round(time), round(time / plain))


if __name__ == "__main__":
    main()
