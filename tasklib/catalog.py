"""The built-in models: a row of data each, laid out as Task.Model.Runtime so that editors complete them.

The first model of a task is its default, and so is the first runtime of a model.
"""

import numpy as np

from tasklib.entry import Entry, Variant, index
from tasklib.enums import Task
from tasklib.formats.reading import Source
from tasklib.recipe import Anchors, Recipe
from tasklib.results import ClassificationResult, DetectionResult, SegmentationResult, SentimentResult
from tasklib.runtimes.packages import NpmFile

_GCS = "https://storage.googleapis.com"
_ASSETS = f"{_GCS}/mediapipe-assets"
_VISION = f"{_ASSETS}/tasks/testdata/vision"
_OWN = "A model of your own"


def _only(*mirrors: Source | NpmFile) -> list[Variant]:
    return [Variant(mirrors)]


def _mobilenet_tflite(version: int, alpha: str, *mirrors: Source) -> Variant:
    published = Source(f"{_GCS}/tfweb/models/mobilenet_v{version}_{alpha}_224_1_metadata_1.tflite")
    return Variant([published, *mirrors], {"version": version, "alpha": float(alpha)})


def _face_anchors() -> Anchors:
    """Boxes the size of the input: two on each cell of a 16x16 grid, then six on each of an 8x8 one."""
    grids = [
        ((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells).repeat(count, axis=0)
        for cells, count in ((16, 2), (8, 6))
    ]
    boxes = np.ones((896, 4), np.float32)
    boxes[:, :2] = np.concatenate(grids)
    return Anchors(boxes, scale=(128,) * 4, order=(0, 1, 2, 3), log_sizes=False)


@index(Task.IMAGE_CLASSIFICATION)
class ImageClassification:
    """What is this a picture of?"""

    class MobileNet:
        TFLite: Entry[ClassificationResult] = Entry(
            "MobileNet: the 1,000 classes of ImageNet",
            [
                _mobilenet_tflite(1, "1.0"),
                _mobilenet_tflite(1, "0.75"),
                _mobilenet_tflite(1, "0.50"),
                _mobilenet_tflite(
                    1,
                    "0.25",
                    Source(
                        f"{_VISION}/mobilenet_v1_0.25_224_1_metadata_1.tflite?generation=1782184945157232",
                        "348cc1221740b9fe1f609c964eff5bf09650bda76341c30aa27800b3da6171f4",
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
        )

    class CustomModel:
        TFLite: Entry[ClassificationResult] = Entry(_OWN)


@index(Task.OBJECT_DETECTION)
class ObjectDetection:
    """What is where in this picture?"""

    class CocoSsd:
        TFLite: Entry[DetectionResult] = Entry(
            "SSD MobileNet: the 80 kinds of object in COCO",
            _only(
                Source(
                    f"{_VISION}/coco_ssd_mobilenet_v1_1.0_quant_2018_06_29.tflite?generation=1782184535239215",
                    "61d598093ed03ed41aa47c3a39a28ac01e960d6a810a5419b9a5016a1e9c469b",
                )
            ),
        )

    class BlazeFace:
        TFLite: Entry[DetectionResult] = Entry(
            "BlazeFace: faces near the camera",
            _only(NpmFile("@mediapipe/face_detection", "0.4.1646425229", "face_detection_short_range.tflite")),
            Recipe(
                labels=("face",),
                mean=(127.5,),
                std=(127.5,),
                resize="letterbox",
                box_format="anchors",
                anchors=_face_anchors(),
                activation="sigmoid",
                defaults={"score_threshold": 0.5, "iou_threshold": 0.3},
            ),
        )

    class CustomModel:
        TFLite: Entry[DetectionResult] = Entry(_OWN)


@index(Task.IMAGE_SEGMENTATION)
class ImageSegmentation:
    """What does each pixel belong to?"""

    class Deeplab:
        TFLite: Entry[SegmentationResult] = Entry(
            "DeepLab v3: the 20 kinds of object in Pascal VOC",
            _only(
                Source(
                    f"{_ASSETS}/deeplabv3.tflite?generation=1661875711618421",
                    "9711334db2b01d5894feb8ed0f5cb3e97d125b8d229f8d8692f625801818f5ef",
                )
            ),
        )

    class Selfie:
        TFLite: Entry[SegmentationResult] = Entry(
            "MediaPipe Selfie Segmentation: a person against the background",
            _only(NpmFile("@mediapipe/selfie_segmentation", "0.1.1675465747", "selfie_segmentation.tflite")),
            Recipe(labels=("background", "person"), mean=(0,), std=(255,), activation="none"),
        )

    class CustomModel:
        TFLite: Entry[SegmentationResult] = Entry(_OWN)


@index(Task.SENTIMENT_DETECTION)
class SentimentDetection:
    """Is this text positive, or negative?"""

    class MovieReview:
        TFLite: Entry[SentimentResult] = Entry(
            "Averaged word vectors, trained on English film reviews",
            _only(Source(f"{_GCS}/tfweb/models/movie_review_sentiment_classification.tflite")),
            Recipe(labels=("negative", "positive")),
        )

    class CustomModel:
        TFLite: Entry[SentimentResult] = Entry(_OWN)


@index(Task.NL_CLASSIFICATION)
class NLClassification:
    """Which classes does this text belong to?"""

    class CustomModel:
        TFLite: Entry[ClassificationResult] = Entry(_OWN)
