"""What is held after a warm-up, and again after 50 more loads and closes with 2,000 predictions among them."""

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
    head(
        "Runtime", "Python's heap, MB", "The engine's, MB", "TFJS tensors", "Proxies of Python", "Proxies of JavaScript"
    )
    for runtime, (model, options) in _MODELS.items():
        with browser() as call:
            before, after = call(
                "soak", "soak", model=model, options=options | {"runtime": runtime}, photo=case("MobileNet")["photo"]
            )
        row(runtime, *(f"{first:.0f} to {last:.0f}" for first, last in zip(before, after, strict=True)))
