"""Built-in models that cannot be downloaded here, each at its published address with a model of its kind."""

import hashlib

import pytest

from tests.support import goldens
from tests.support.own_models import BASKET, MODEL_MAKER
from tests.support.scripts import Scripts

scripts = Scripts(__file__)

HUB = "huggingface.co/litert-community/MediaPipe-"
MEDIAPIPE_MODELS = [
    (
        "ImageClassification.EfficientNet",
        "ImageClassifier-EfficientNet-Lite0",
        goldens.MOBILENET,
        "/data/images/burger.jpg",
        "cheeseburger",
    ),
    ("ObjectDetection.EfficientDet", "ObjectDetector-EfficientDet-Lite0", MODEL_MAKER, f"/data/{BASKET}", "basket"),
    (
        "ImageSegmentation.Deeplab",
        "ImageSegmenter-DeepLab-V3",
        goldens.DEEPLAB,
        "/data/images/segmentation_input_rotation0.jpg",
        "horse",
    ),
    (
        "SentimentDetection.AverageWord",
        "TextClassifier-AverageWord",
        goldens.REVIEWS,
        "What a waste of my time.",
        "negative",
    ),
]


@pytest.mark.parametrize(("name", "repository", "file", "given", "expected"), MEDIAPIPE_MODELS)
def test_mediapipes_models_load_on_both_runtimes_from_their_second_host(
    warm, data, publishers, name, repository, file, given, expected
):
    publishers.routes[HUB + repository] = model = (data / file).read_bytes()
    found = warm.run(
        scripts.loadOnBothRuntimes,
        name=name,
        given=given,
        sha256=hashlib.sha256(model).hexdigest(),
    )
    assert "does not have the sha256" in found[0]
    assert [expected in names for names in found[1:]] == [True, True]


@pytest.mark.parametrize(
    ("options", "address", "folder"),
    [
        ({"alpha": 0.25}, "tfjs/mobilenet_v1_0.25_224/", "layers"),
        ({"alpha": 0.5}, "tfjs/mobilenet_v1_0.5_224/", "layers"),
        ({"version": 2}, "savedmodel/mobilenet_v2_1.0_224/", "graph"),
    ],
)
def test_mobilenet_on_tfjs(warm, data, publishers, options, address, folder):
    publishers.routes[f"storage.googleapis.com/tfjs-models/{address}"] = data / f"tfjs/mobilenet_v1_025_{folder}"
    assert warm.run(scripts.mobileNetOnTfjs, options=options)["classes"][0]["className"] == "cheeseburger"


def test_a_repository_on_the_hub(warm, publishers, zero_shot):
    publishers.routes["huggingface.co/me/encoder/resolve/v2/"] = zero_shot
    result = warm.run(
        scripts.loadFromHub,
        labels=["cooking", "football"],
    )
    assert result["classes"][0]["className"] == "football"
