"""Times `predict(img)` from the page's side, beside @tensorflow-models/tasks and MediaPipe, in one run."""

import argparse
import os
import sys
from statistics import median, quantiles

from scripts.browsers import chromium
from scripts.downloads import NPM, ROOT, npm_package
from scripts.loopback import DATA, Routes, serving

_PEERS = (
    "@tensorflow-models/tasks@0.0.1-alpha.8",
    "@tensorflow/tfjs-tflite@0.0.1-alpha.3",
    "@mediapipe/tasks-vision@0.10.35",
)
_CASES = {
    "MobileNet v1 0.25": ("classify", "mobilenet_v1_0.25_224_1_metadata_1", "burger", "cheeseburger"),
    "SSD MobileNet v1": ("detect", "coco_ssd_mobilenet_v1_1.0_quant_2018_06_29", "cats_and_dogs", "cat"),
    "DeepLab v3": ("segment", "deeplabv3", "segmentation_input_rotation0", "person"),
}
_PAGE = b'<!doctype html><meta charset="utf-8"><body>'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12, help="turns of five calls for each contender")
    rounds = parser.parse_args().rounds
    if not DATA.is_dir():
        sys.exit("The benchmark needs the models and photos in ../shared/data.")

    for spec in _PEERS:
        npm_package(spec)
    routes: Routes = {"/dist/": ROOT / "dist", "/benchmarks/": ROOT / "benchmarks", "/npm/": NPM, "/data/": DATA}
    routes["/page.html"] = _PAGE
    with serving(routes) as plain, serving(routes, isolated=True) as isolated, chromium() as page:
        print(f"Chromium {page.driver.capabilities['browserVersion']}, {os.cpu_count()} cores.")
        print("Milliseconds a call: median (quartiles). The ratio is tasklib's to the faster peer's.\n")
        print("| Model | Page | tasklib | @tensorflow-models/tasks | MediaPipe | Ratio |\n" + "|---" * 6 + "|")
        for title, (job, model, photo, expected) in _CASES.items():
            settings = {
                "job": job,
                "model": f"/data/models/{model}.tflite",
                "photo": f"/data/images/{photo}.jpg",
            }
            settings |= {"expected": expected}
            for site, label, threads in ((plain, "plain", 1), (isolated, "isolated", min(4, os.cpu_count() or 1))):
                times = page.open(f"{site.url}/page.html").run(
                    "return (await import('/benchmarks/predict.js')).measure(settings)",
                    settings=settings | {"rounds": rounds, "threads": threads},
                )
                ours, *peers = map(median, times.values())
                print(f"| {title} | {label} | {' | '.join(map(_summary, times.values()))} | {ours / min(peers):.2f} |")


def _summary(times: list[float]) -> str:
    low, middle, high = quantiles(times, n=4)
    return f"{middle:.1f} ({low:.1f} to {high:.1f})"


if __name__ == "__main__":
    main()
