"""`tasklib check`, with a loopback stand-in for the publishers' hosts."""

import re

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import tasklib
from tasklib.checking.samples import sample_for
from tasklib.cli import main
from tests.support import goldens
from tests.support.catalog import on_the_hub
from tools.harness.downloads import BUILD

GOOGLE = "storage.googleapis.com/"
VISION = f"{GOOGLE}mediapipe-assets/tasks/testdata/vision/"
GITHUB = "raw.githubusercontent.com/tensorflow/tflite-support/dd3362ea685bb7ab1f7268c81ec567d3b720ae57/tensorflow_lite_support/cc/test/testdata/task/vision/"
MOVIE_REVIEW = f"{GOOGLE}tfweb/models/movie_review_sentiment_classification.tflite"
MOBILENET_V1 = f"{GOOGLE}tfweb/models/mobilenet_v1_1.0_224_1_metadata_1.tflite"


@pytest.fixture
def check(publishers, cache, capsys):
    (cache / "tools").symlink_to(BUILD / "cache/tools")

    def run(*names):
        code, printed = main(["check", *names]), capsys.readouterr().out
        rows = printed.split("\n\n")[0].splitlines()[1:]
        return code, [re.split(r"  +", row.partition(".")[2]) for row in rows], printed

    return run


def test_every_built_in_model_has_a_sample():
    assert all(sample_for(entry).inputs("") for entry in tasklib.list_models() if entry._variants)


def test_models_from_npm_and_the_hub(check, zero_shot):
    from_npm = ("BlazeFace", "Selfie", "FaceMesh", "Hands", "BlazePose")
    code, rows, printed = check(*from_npm, "ZeroShot.ONNX")
    assert rows == [
        *([f"{name}.TFLite", "cdn.jsdelivr.net", "verified", "right"] for name in from_npm),
        ["BlazePose.TFLite", "cdn.jsdelivr.net", "verified", "right"],  # It serves two tasks.
        ["ZeroShot.ONNX", "huggingface.co", "verified", "right"],
    ]
    assert code == 0
    assert printed.splitlines()[-1] == "7 of 7 entries gave the right answer."


def test_models_from_googles_storage(check, publishers, data):
    publishers.routes |= {VISION: data / "models", MOVIE_REVIEW: data / goldens.REVIEWS}
    publishers.routes[GITHUB] = data / "models"
    code, rows, _ = check("CocoSsd.TFLite", "MovieReview")
    assert rows == [
        ["CocoSsd.TFLite", "storage.googleapis.com", "verified", "right"],
        ["CocoSsd.TFLite", "raw.githubusercontent.com", "verified", "right"],
        ["MovieReview.TFLite", "storage.googleapis.com", "no hash", "right"],
    ]
    assert code == 0


def test_a_changed_file_and_a_missing_one_beside_a_good_one(check, publishers, data):
    first = f"{GOOGLE}mediapipe-assets/deeplabv3.tflite"
    publishers.routes |= {
        first: data / goldens.DEEPLAB,
        f"{GOOGLE}mediapipe-models/": data.joinpath(goldens.SSD).read_bytes(),
    }
    code, rows, printed = check("Deeplab.TFLite")
    assert code == 3
    assert [row[2:] for row in rows] == [["verified", "right"], ["missing"], ["changed"], ["missing"]]
    assert "does not have the sha256" in printed

    assert main(["run", "image-segmentation", str(data / "images/burger.jpg")]) == 0  # Now the cache has it.
    publishers.routes[first] = 404
    assert "\nImageSegmentation.Deeplab.TFLite " in (printed := check("Deeplab.TFLite")[2])
    assert "verified" not in printed


@pytest.mark.parametrize(
    ("file", "found"),
    [
        (goldens.MOBILENET, [0, "no hash", "right"]),
        ("models/automl_labeler_model.tflite", [4, "no hash", "wrong"]),
        (goldens.SSD, [4, "no hash", "failed"]),
        ("images/burger.jpg", [4, "damaged"]),
    ],
)
def test_a_file_with_no_hash_is_judged_by_its_answer(check, publishers, data, file, found):
    publishers.routes[MOBILENET_V1] = data / file
    code, [row], _ = check("MobileNet.TFLite")
    assert [code, *row[2:]] == found


def test_an_embedder_that_has_learnt_nothing_is_wrong(check, publishers, zero_shot, monkeypatch):
    assert check("MiniLM.ONNX")[1] == [["MiniLM.ONNX", "huggingface.co", "verified", "right"]]
    network, random = onnx.load(zero_shot / "onnx/model_quantized.onnx"), np.random.default_rng(0)
    [words] = [it for it in network.graph.initializer if it.name.endswith("word_embeddings.weight_quantized")]
    words.CopyFrom(numpy_helper.from_array(random.permutation(numpy_helper.to_array(words)), words.name))
    entry, shuffled = tasklib.TextEmbedding.MiniLM.ONNX, network.SerializeToString()
    publishers.routes[on_the_hub(entry) + "onnx/model_quantized.onnx"] = shuffled
    monkeypatch.setitem(vars(entry._variants[0].mirrors[0]), "sha256", None)
    assert check("MiniLM.ONNX")[:2] == (4, [["MiniLM.ONNX", "huggingface.co", "no hash", "wrong"]])


@pytest.mark.heavy
def test_entries_that_need_a_browser(check, publishers, data, monkeypatch):
    publishers.routes["tfhub.dev/tensorflow/tfjs-model/deeplab/pascal/1/quantized/2/1/"] = data / "tfjs/deeplab_pascal"
    code, rows, printed = check("Esrgan:scale=3", "Deeplab.TFJS")
    assert code == 0, printed
    assert [row[2:] for row in rows] == [["verified", "right"], ["no hash", "right"]], printed

    monkeypatch.setattr("shutil.which", lambda _: None)
    code, [row], printed = check("Esrgan")
    assert code == 5
    assert row[2:] == ["verified", "not run"]
    assert "Put Chromium or Chrome on the path" in printed


def test_an_unknown_name_gets_a_suggestion(capsys):
    assert main(["check", "BlazeFce"]) == 1
    assert "Did you mean `BlazeFace`" in capsys.readouterr().err
