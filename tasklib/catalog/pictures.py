"""The built-in models that take a picture."""

import numpy as np

from tasklib.catalog.entry import Entry, Variant, built, index
from tasklib.catalog.landmarks import BLAZEPOSE
from tasklib.catalog.publishers import (
    GOOGLE_STORAGE,
    OWN_MODEL,
    TF_HUB,
    TFJS_MODELS,
    checkpoint,
    export,
    mediapipe_variant,
    single_variant,
    with_github_copy,
)
from tasklib.core.enums import Task
from tasklib.core.geometry import cell_centres
from tasklib.core.recipe import Anchors, BoxRecipe, PictureRecipe, Recipe, ScoreRecipe
from tasklib.loading.script_data import ScriptData
from tasklib.loading.sources import Source
from tasklib.results import (
    ClassificationResult,
    DetectionResult,
    EmbeddingResult,
    InstanceSegmentationResult,
    SegmentationResult,
    SuperResolutionResult,
)
from tasklib.runtimes.packages import NpmFile

_ASSETS = f"{GOOGLE_STORAGE}/mediapipe-assets"
_VISION = f"{_ASSETS}/tasks/testdata/vision"
_MOBILENET_V2 = f"{TF_HUB}/google/imagenet/mobilenet_v2"
_UNQUANTISED_BYTES = 4


def _with_alpha(address: str, alpha: str) -> list[Source]:
    """Return the address with each spelling of `alpha`. Google's documents write 0.50, and its packages 0.5."""
    spellings = [alpha]
    if str(float(alpha)) != alpha:
        spellings.append(str(float(alpha)))
    return [Source(address.format(alpha=spelling)) for spelling in spellings]


def _mobilenet_tflite(version: int, alpha: str, *mirrors: Source) -> Variant:
    published = _with_alpha(
        f"{GOOGLE_STORAGE}/tfweb/models/mobilenet_v{version}_{{alpha}}_224_1_metadata_1.tflite", alpha
    )
    return Variant([*published, *mirrors], {"version": version, "alpha": float(alpha)})


def _mobilenet_tfjs(version: int, alpha: str, *mirrors: Source) -> Variant:
    # Version 1 is Keras's, and takes -1..1. Version 2 is TF Hub's, and takes 0..1.
    recipe = Recipe(picture=PictureRecipe(mean=(0,), std=(255,))) if version == 2 else Recipe()
    labels = ScriptData(
        NpmFile("@tensorflow-models/mobilenet", "2.1.1", "dist/imagenet_classes.js"), ("IMAGENET_CLASSES",)
    )
    return Variant(mirrors, {"version": version, "alpha": float(alpha)}, recipe, {"labels": labels})


def _mobilenet_v1_tfjs(alpha: str) -> Variant:
    return _mobilenet_tfjs(1, alpha, *_with_alpha(f"{TFJS_MODELS}/tfjs/mobilenet_v1_{{alpha}}_224/model.json", alpha))


def _coco_ssd_tfjs(base: str, folder: str) -> Variant:
    classes = NpmFile("@tensorflow-models/coco-ssd", "2.2.3", "dist/classes.js")
    labels = ScriptData(classes, ("CLASSES",), names_from_one="displayName")
    source = Source(f"{TFJS_MODELS}/savedmodel/{folder}/model.json")
    return Variant([source], {"base": base}, options={"labels": labels})


def _deeplab_tfjs(base: str, quantization_bytes: int) -> Variant:
    folder = "default" if quantization_bytes == _UNQUANTISED_BYTES else f"quantized/{quantization_bytes}"
    config = NpmFile("@tensorflow-models/deeplab", "0.2.2", "dist/config.js")
    options = {"labels": ScriptData(config, ("config", "LABELS", base.upper()))}
    if base != "pascal":  # Pascal's colours are our default ones.
        options["colormap"] = ScriptData(config, ("config", "COLORMAPS", base.upper()))
    return Variant(
        [Source(f"{TF_HUB}/tensorflow/tfjs-model/deeplab/{base}/1/{folder}/1/model.json?tfjs-format=file")],
        {"base": base, "quantization_bytes": quantization_bytes},
        options=options,
    )


def _face_anchors() -> Anchors:
    """Return BlazeFace's anchors, which are all as large as its input."""
    centres = cell_centres(((16, 2), (8, 6)))
    boxes = np.ones((len(centres), 4), np.float32)
    boxes[:, :2] = centres
    return Anchors(boxes, scale=(128, 128, 128, 128), order=(0, 1, 2, 3), log_sizes=False)


_DEEPLAB = mediapipe_variant(
    "image_segmenter/deeplab_v3/float32/1/deeplab_v3.tflite",
    "ImageSegmenter-DeepLab-V3",
    "739202fd92e4a822ba439afe91bdf69254227d94",
    "deeplab_v3.tflite",
    "ff36e24d40547fe9e645e2f4e8745d1876d6e38b332d39a82f0bf0f5d1d561b3",
)


@index(Task.IMAGE_CLASSIFICATION)
class ImageClassification:
    """What is this a picture of?"""

    class EfficientNet:
        TFLite = MediaPipe = Entry[ClassificationResult](
            "EfficientNet-Lite0: the 1,000 classes of ImageNet",
            [
                mediapipe_variant(
                    "image_classifier/efficientnet_lite0/float32/1/efficientnet_lite0.tflite",
                    "ImageClassifier-EfficientNet-Lite0",
                    "a41ac2f251fb8f9e1f0d8cc12eea427d1c379cbc",
                    "efficientnet_lite0_float32.tflite",
                    "6c7ab0a6e5dcbf38a8c33b960996a55a3b4300b36a018c4545801de3a3c8bde0",
                )
            ],
            megabytes=19,
        )

    class MobileNet:
        TFLite = Entry[ClassificationResult](
            "MobileNet: the 1,000 classes of ImageNet",
            [
                _mobilenet_tflite(1, "1.0"),
                _mobilenet_tflite(1, "0.75"),
                _mobilenet_tflite(1, "0.50"),
                _mobilenet_tflite(
                    1,
                    "0.25",
                    *with_github_copy(
                        Source(
                            f"{_VISION}/mobilenet_v1_0.25_224_1_metadata_1.tflite?generation=1782184945157232",
                            "348cc1221740b9fe1f609c964eff5bf09650bda76341c30aa27800b3da6171f4",
                        ),
                        "vision/mobilenet_v1_0.25_224_1_metadata_1.tflite",
                    ),
                ),
                _mobilenet_tflite(
                    2,
                    "1.0",
                    Source(
                        f"{_VISION}/mobilenet_v2_1.0_224.tflite?generation=1782184975266616",
                        "ff5cb7f9e62c92ebdad971f8a98aa6b3106d82a64587a7787c6a385c9e791339",
                    ),
                ),
            ],
            megabytes=17,
        )
        TFJS = Entry[ClassificationResult](
            "MobileNet: the 1,000 classes of ImageNet",
            [
                _mobilenet_v1_tfjs("1.0"),
                _mobilenet_v1_tfjs("0.75"),
                _mobilenet_v1_tfjs("0.50"),
                _mobilenet_v1_tfjs("0.25"),
                _mobilenet_tfjs(2, "1.0", Source(f"{TFJS_MODELS}/savedmodel/mobilenet_v2_1.0_224/model.json")),
                _mobilenet_tfjs(
                    2, "0.75", Source(f"{_MOBILENET_V2}_075_224/classification/2/model.json?tfjs-format=file")
                ),
                _mobilenet_tfjs(
                    2, "0.50", Source(f"{_MOBILENET_V2}_050_224/classification/2/model.json?tfjs-format=file")
                ),
            ],
            Recipe(
                picture=PictureRecipe(mean=(127.5,), std=(127.5,), size=(224, 224)),
                scores=ScoreRecipe(unlabelled_background=True),
                defaults={"max_results": 3},
            ),
            megabytes=17,
        )

    class ResNet50:
        TFLite = Entry[ClassificationResult](
            "ResNet-50: the 1,000 classes of ImageNet",
            checkpoint(
                "microsoft/resnet-50",
                "34c2154c194f829b11125337b98c8f5f9965ff19",
                "9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e",
            ),
            megabytes=103,
        )

    class ViT:
        TFLite = Entry[ClassificationResult](
            "ViT: the 1,000 classes of ImageNet",
            checkpoint(
                "google/vit-base-patch16-224",
                "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3",
                "1cea07110a4a47edc51420b2dda6f3b8b58e7256e8f44b4ea6aa9696162ccb5d",
            ),
            megabytes=346,
        )

    class CustomModel:
        TFLite = TFJS = MediaPipe = ONNX = Remote = Entry[ClassificationResult](OWN_MODEL)


@index(Task.OBJECT_DETECTION)
class ObjectDetection:
    """What is where in this picture?"""

    class CocoSsd:
        TFLite = Entry[DetectionResult](
            "SSD MobileNet: the 80 kinds of object in COCO",
            single_variant(
                *with_github_copy(
                    Source(
                        f"{_VISION}/coco_ssd_mobilenet_v1_1.0_quant_2018_06_29.tflite?generation=1782184535239215",
                        "61d598093ed03ed41aa47c3a39a28ac01e960d6a810a5419b9a5016a1e9c469b",
                    ),
                    "vision/coco_ssd_mobilenet_v1_1.0_quant_2018_06_29.tflite",
                )
            ),
            megabytes=4.2,
        )
        TFJS = Entry[DetectionResult](
            "SSD MobileNet: the 80 kinds of object in COCO",
            [
                _coco_ssd_tfjs("lite_mobilenet_v2", "ssdlite_mobilenet_v2"),
                _coco_ssd_tfjs("mobilenet_v1", "ssd_mobilenet_v1"),
                _coco_ssd_tfjs("mobilenet_v2", "ssd_mobilenet_v2"),
            ],
            Recipe(
                picture=PictureRecipe(size=(300, 300)),
                boxes=BoxRecipe(box_format="corners", suppress_across_classes=True),
                defaults={"max_results": 20, "score_threshold": 0.5, "iou_threshold": 0.5},
            ),
            megabytes=18,
        )

    class BlazeFace:
        TFLite = Entry[DetectionResult](
            "BlazeFace: faces near the camera",
            single_variant(NpmFile("@mediapipe/face_detection", "0.4.1646425229", "face_detection_short_range.tflite")),
            Recipe(
                labels=("face",),
                point_names=("right_eye", "left_eye", "nose_tip", "mouth", "right_ear", "left_ear"),
                picture=PictureRecipe(mean=(127.5,), std=(127.5,), resize="letterbox"),
                boxes=BoxRecipe(box_format="anchors", anchors=_face_anchors(), point_shape=(6, 2)),
                scores=ScoreRecipe(activation="sigmoid"),
                defaults={"score_threshold": 0.5, "iou_threshold": 0.3},
            ),
            megabytes=0.2,
        )

    class EfficientDet:
        TFLite = MediaPipe = Entry[DetectionResult](
            "EfficientDet-Lite0: the 80 kinds of object in COCO",
            [
                mediapipe_variant(
                    "object_detector/efficientdet_lite0/int8/1/efficientdet_lite0.tflite",
                    "ObjectDetector-EfficientDet-Lite0",
                    "2c3b3e2fc45b9fddf8ef8ad03a63ca874458add6",
                    "efficientdet_lite0_int8.tflite",
                    "0720bf247bd76e6594ea28fa9c6f7c5242be774818997dbbeffc4da460c723bb",
                )
            ],
            megabytes=4.6,
        )

    class Detr:
        TFLite = Entry[DetectionResult](
            "DETR: the 80 kinds of object in COCO",
            checkpoint(
                "facebook/detr-resnet-50",
                "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
                "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
            ),
            megabytes=167,
        )

    class CustomModel:
        TFLite = TFJS = MediaPipe = ONNX = Remote = Entry[DetectionResult](OWN_MODEL)


@index(Task.IMAGE_SEGMENTATION)
class ImageSegmentation:
    """What does each pixel belong to?"""

    class Deeplab:
        TFLite = Entry[SegmentationResult](
            "DeepLab v3: the 20 kinds of object in Pascal VOC",
            single_variant(
                *with_github_copy(
                    Source(
                        f"{_ASSETS}/deeplabv3.tflite?generation=1661875711618421",
                        "9711334db2b01d5894feb8ed0f5cb3e97d125b8d229f8d8692f625801818f5ef",
                    ),
                    "vision/deeplabv3.tflite",
                ),
                *_DEEPLAB.mirrors,
            ),
            megabytes=2.8,
        )
        MediaPipe = Entry[SegmentationResult](
            "DeepLab v3: the 20 kinds of object in Pascal VOC", [_DEEPLAB], megabytes=2.8
        )
        TFJS = Entry[SegmentationResult](
            "DeepLab v3: the classes of Pascal VOC, Cityscapes or ADE20K",
            [
                _deeplab_tfjs(base, byte_count)
                for base in ("pascal", "cityscapes", "ade20k")
                for byte_count in (2, 1, 4)
            ],
            Recipe(picture=PictureRecipe(size=(513, 513), resize="contain"), defaults={"legend": "present"}),
            megabytes=4.5,
        )

    class Selfie:
        TFLite = Entry[SegmentationResult](
            "Selfie Segmentation: a person and the background",
            single_variant(NpmFile("@mediapipe/selfie_segmentation", "0.1.1675465747", "selfie_segmentation.tflite")),
            Recipe(
                labels=("background", "person"),
                picture=PictureRecipe(mean=(0,), std=(255,)),
                scores=ScoreRecipe(activation="none"),
            ),
            megabytes=0.2,
        )

    class CustomModel:
        TFLite = TFJS = MediaPipe = ONNX = Remote = Entry[SegmentationResult](OWN_MODEL)


@index(Task.SUPER_RESOLUTION)
class SuperResolution:
    """The same picture, larger."""

    class Esrgan:
        TFJS = Entry[SuperResolutionResult](
            "A slim ESRGAN from UpscalerJS",
            [
                Variant([NpmFile("@upscalerjs/esrgan-slim", "1.0.0", f"models/x{scale}/model.json")], {"scale": scale})
                for scale in (2, 3, 4, 8)
            ],
            Recipe(
                picture=PictureRecipe(mean=(0,), std=(1,)),
                defaults={"refine": True},  # Without it, this model is no closer to the truth than bicubic.
            ),
            license="MIT",
            megabytes=0.9,
        )

    class CustomModel:
        TFLite = TFJS = ONNX = Remote = Entry[SuperResolutionResult](OWN_MODEL)


@index(Task.INSTANCE_SEGMENTATION)
class InstanceSegmentation:
    """What is where in this picture, and which pixels belong to each object?"""

    class BlazePose:
        TFLite = Entry[InstanceSegmentationResult]("BlazePose: only people", BLAZEPOSE, megabytes=9.4)

    class CustomModel:
        TFLite = TFJS = ONNX = Remote = Entry[InstanceSegmentationResult](OWN_MODEL)


@index(Task.IMAGE_EMBEDDING)
class ImageEmbedding:
    """Which pictures show similar things?"""

    class DinoV2:
        ONNX = Entry[EmbeddingResult](
            "DINOv2 small: 384 numbers",
            single_variant(
                export(
                    "Xenova/dinov2-small",
                    "c2bb04a51fab207c420665f1946016107bffc701",
                    "3afdc8bc63b50558d6e5770f5b799bb82455c2311183a2de43803f343a29d917",
                    once_at=("main",),
                )
            ),
            megabytes=24,
        )
        TFLite = built(
            ONNX,
            checkpoint(
                "facebook/dinov2-small",
                "ed25f3a31f01632728cabb09d1542f84ab7b0056",
                "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
            ),
            megabytes=88,
        )

    class MobileNetV3:
        TFLite = Entry[EmbeddingResult](
            "MobileNet V3 small: 1,024 numbers",
            [
                mediapipe_variant(
                    "image_embedder/mobilenet_v3_small/float32/1/mobilenet_v3_small.tflite",
                    "ImageEmbedder-MobileNet-V3-Small",
                    "45a8f4237a3175e9d580be1e267b10681f323813",
                    "mobilenet_v3_small.tflite",
                    "bbbb4c51a55a53905af1daec995ca1aae355046f8839bb8c9f5ce9271394bc40",
                )
            ],
            megabytes=4.1,
        )

    class CustomModel:
        TFLite = TFJS = ONNX = Remote = Entry[EmbeddingResult](OWN_MODEL)
