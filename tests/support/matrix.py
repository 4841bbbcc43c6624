"""Which real model stands for each task on each runtime, and on which backends the browser tests run it."""

from dataclasses import dataclass, field

from tests.support.goldens import DEEPLAB, MOBILENET, REVIEWS, SSD
from tests.support.own_models import LUMA_MODEL

BACKENDS = {
    "TFLite": ("wasm", "webgpu"),
    "TFJS": ("cpu", "wasm", "webgl", "webgpu"),
    "MediaPipe": ("wasm",),
    "ONNX": ("wasm", "webgpu"),
    "Remote": ("remote",),
}
IMAGENET = "/data/labels/mobilenet_v2_1.0_224_quant/labels.txt"
SHUFFLENET = {
    "labels": "/data/onnx/shufflenet/synset.txt",
    "mean": [123.675, 116.28, 103.53],
    "std": [58.395, 57.12, 57.375],
}
AS_PUBLISHED = {"lowercase": False}
COCO = {"labels": "/data/onnx/yolox/coco_classes.txt"}


@dataclass(frozen=True)
class Row:
    """`model` is a path on the tests' site, or for Remote a name on the server."""

    task: str
    runtime: str
    model: str
    check: str
    options: dict = field(default_factory=dict)
    too_slow: tuple = ()
    """Backends on which one picture takes minutes without a GPU."""

    @property
    def backends(self):
        return [backend for backend in BACKENDS[self.runtime] if backend not in self.too_slow]


ROWS = [
    *(Row("image-classification", r, f"/data/{MOBILENET}", "mobilenet") for r in ("TFLite", "MediaPipe")),
    Row(
        "image-classification",
        "TFJS",
        "/data/tfjs/mobilenet_v1_025_graph/model.json",
        "mobilenet",
        {"labels": IMAGENET, "mean": 0, "std": 255},
    ),
    Row("image-classification", "ONNX", "/data/onnx/shufflenet/shufflenet-v2-12-int8.onnx", "shufflenet", SHUFFLENET),
    Row("image-classification", "Remote", "shufflenet", "shufflenet", SHUFFLENET),
    *(Row("object-detection", r, f"/data/{SSD}", "ssd", {"maxResults": 4}) for r in ("TFLite", "MediaPipe")),
    Row("object-detection", "TFLite", "/data/tflite/yolox/yolox_nano_float16_quantize.tflite", "yolox", COCO),
    Row("object-detection", "ONNX", "/data/onnx/yolox/yolox_nano.onnx", "yolox", COCO),
    Row("object-detection", "Remote", "yolox", "yolox", COCO),
    *(Row("image-segmentation", r, f"/data/{DEEPLAB}", "deeplab") for r in ("TFLite", "MediaPipe")),
    Row("image-segmentation", "TFJS", "Deeplab", "horse", too_slow=("cpu", "webgpu")),
    *(Row("nl-classification", r, f"/data/{REVIEWS}", "reviews", AS_PUBLISHED) for r in ("TFLite", "MediaPipe")),
    *(Row("sentiment-detection", r, f"/data/{REVIEWS}", "verdict", AS_PUBLISHED) for r in ("TFLite", "MediaPipe")),
    Row("nl-classification", "ONNX", "ZeroShot", "topic", {"labels": ["sport", "films", "cooking"]}),
    Row("audio-classification", "TFLite", "/data/models/yamnet.tflite", "bark", too_slow=("webgpu",)),
    Row("text-embedding", "ONNX", "MiniLM", "meaning"),
    Row(
        "instance-segmentation",
        "TFLite",
        "/data/exports/ultralytics/yolov8n-seg_256_int8.tflite",
        "kitten",
        too_slow=("webgpu",),
    ),
    Row("instance-segmentation", "TFLite", "BlazePose", "person", too_slow=("webgpu",)),
    Row("face-landmarks", "TFLite", "FaceMesh", "mesh"),
    Row("hand-landmarks", "TFLite", "Hands", "hands", too_slow=("webgpu",)),
    Row("pose-landmarks", "TFLite", "BlazePose", "pose", too_slow=("webgpu",)),
    Row("super-resolution", "TFJS", "Esrgan", "sharper"),
    Row("super-resolution", "ONNX", f"/data/{LUMA_MODEL}", "pair", too_slow=("webgpu",)),
    Row("super-resolution", "Remote", "super_resolution", "pair"),
]
CONVERTED_ROWS = [
    Row("sentiment-detection", "ONNX", "/exports/sst2/", "scorn"),
    Row("speech-recognition", "ONNX", "/exports/whisper/", "transcript", too_slow=("webgpu",)),
    Row("entity-recognition", "ONNX", "/exports/ner/", "names", too_slow=("webgpu",)),
    Row("image-embedding", "ONNX", "/exports/dinov2/", "likeness", too_slow=("webgpu",)),
    Row("question-and-answer", "ONNX", "/exports/squad/", "answer"),
    Row(
        "question-and-answer",
        "TFLite",
        "/exports/squad.tflite",
        "answer",
        {"vocab": "/exports/squad/tokenizer.json"},
        ("webgpu",),
    ),
]
"""These run among the heavy tests."""
