"""What is held after a warm-up, and again after 2,000 more predictions: with 50 loads and closes, and of a video."""

from statistics import median

from benchmarks.memory import sampled
from benchmarks.site import browser, case
from benchmarks.tables import head, row

_IMAGENET = {"labels": "/data/labels/mobilenet_v2_1.0_224_quant/labels.txt", "mean": 0, "std": 255}
_SHUFFLENET = {"labels": "/data/onnx/shufflenet/synset.txt", "mean": [123.7, 116.3, 103.5], "std": [58.4, 57.1, 57.4]}
_MODELS: dict[str, tuple[str, dict[str, object]]] = {
    "TFLite": (case("MobileNet")["model"], {}),
    "MediaPipe": (case("MobileNet")["model"], {}),
    "TFJS": ("/data/tfjs/mobilenet_v1_025_graph/model.json", _IMAGENET),
    "ONNX": ("/data/onnx/shufflenet/shufflenet-v2-12-int8.onnx", {**_SHUFFLENET}),
}


def main() -> None:
    _loads()
    print()
    _video()


def _loads() -> None:
    head(
        "Runtime", "Python's heap, MB", "The engine's, MB", "TFJS tensors", "Proxies of Python", "Proxies of JavaScript"
    )
    for runtime, (model, options) in _MODELS.items():
        with browser() as call:
            before, after = call(
                "soak", "soak", model=model, options=options | {"runtime": runtime}, photo=case("MobileNet")["photo"]
            )
        row(runtime, *(f"{first:.0f} to {last:.0f}" for first, last in zip(before, after, strict=True)))


def _video() -> None:
    head("Frames watched", "The page's memory, MB")
    with browser() as call, sampled() as samples:
        times = call("soak", "watch", clip="/data/landmarks/video/pose_squats.mp4", frames=2400)
    for first, last in ((200, 400), (1200, 1400), (2200, 2400)):
        sizes = [size for time, size in samples.items() if times[first] <= time <= times[last - 1]]
        row(f"{first:,} to {last:,}", round(median(sizes)))
