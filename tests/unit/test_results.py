"""Results on their way to other people's tools."""

import pickle
import sys

import numpy as np
import pandas
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from pycocotools import mask as coco

import tasklib
from tasklib import BoundingBox, Category, Mask, PictureSize
from tasklib.results.coco import coco_id, has_coco_names, yolo_id
from tasklib.tasks import result_type
from tests.support.seeded import seeded

BOX, SIZE = BoundingBox(1, 2, 3, 2), PictureSize(10, 8)
POINTS, PIXELS = np.ones((2, 3), np.float32), np.zeros((2, 2, 4), np.uint8)
CLASSES = [Category("cat", 0.5, 7)]
DETECTION = tasklib.DetectionResult(
    [tasklib.DetectedObject("cat", 0.5, BOX, class_index=7, points=POINTS)], picture_size=SIZE
)
SEGMENTATION = tasklib.SegmentationResult(
    2,
    2,
    dict.fromkeys(["background", "cat"], tasklib.Color(0, 0, 0)),
    PIXELS,
    np.array([[0, 1], [0, 0]], np.uint8),
    ["background", "cat"],
    {"cat": np.ones((2, 2), np.float32)},
    picture_size=SIZE,
)


def instances(mask):
    height, width = mask.shape
    found = tasklib.SegmentedObject(
        "cat", 0.5, BoundingBox(1, 2, width, height), Mask(width, height, mask), class_index=7
    )
    return tasklib.InstanceSegmentationResult([found], picture_size=PictureSize(width + 1, height + 5))


RESULTS = [
    DETECTION,
    SEGMENTATION,
    instances(np.eye(2, dtype=np.uint8)),
    tasklib.ClassificationResult(CLASSES),
    tasklib.LandmarkResult(
        [tasklib.LandmarkObject("face", 1.0, BOX, POINTS)], ("a", "b"), np.array([[0, 1]], np.int32)
    ),
    tasklib.SentimentResult({"rude": tasklib.Sentiment(None, [0.5, 0.5])}),
    tasklib.AnswerResult([tasklib.Answer("oil", 0, 3, 0.5)]),
    tasklib.SuperResolutionResult(2, 2, PIXELS),
    tasklib.EmbeddingResult(np.array([0, 1], np.float32)),
    tasklib.EntityResult([tasklib.Entity("LOC", "Rome", 0, 4, 0.5)]),
    tasklib.SearchResult([tasklib.Match(0, None, 0.5, "x")]),
    tasklib.AudioClassificationResult(CLASSES, [tasklib.AudioSegment(0, 1, CLASSES)]),
    tasklib.SpeechResult("Hi", [tasklib.SpeechSegment(0, 1, "Hi")]),
]
each_result = pytest.mark.parametrize("result", RESULTS, ids=lambda result: type(result).__name__)


def test_every_task_has_its_result_here():
    assert set(map(result_type, tasklib.Task)) < set(map(type, RESULTS))


@each_result
def test_rows_are_flat_and_a_pickle_is_whole(result):
    rows = result.to_rows()
    assert len(pandas.DataFrame(rows)) == len(rows) > 0
    assert {type(value) for row in rows for value in row.values()} <= {str, int, float, bool, type(None)}
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@each_result
def test_fastapi_answers_with_it_whether_or_not_the_route_says_so(result):
    app = FastAPI()
    app.get("/plain")(lambda: pickle.loads(pickle.dumps(result)))
    app.get("/typed", response_model=type(result))(lambda: result)
    client = TestClient(app)
    assert client.get("/plain").json() == client.get("/typed").json()
    assert client.get("/plain").json().keys() == vars(result).keys()
    assert client.get("/openapi.json").is_success


def test_boxes():
    box = {"origin_x": 1, "origin_y": 2, "width": 3, "height": 2}
    assert DETECTION.to_rows() == [{"class_name": "cat", "score": 0.5, "class_index": 7, **box}]
    assert DETECTION.to_yolo() == "7 0.250000 0.375000 0.300000 0.250000\n"
    assert DETECTION.to_coco(4, {"cat": 17}) == [
        {"image_id": 4, "category_id": 17, "score": 0.5, "bbox": [1, 2, 3, 2], "area": 6, "iscrowd": 0}
    ]
    with pytest.raises(tasklib.InputError, match="id for 'cat'"):
        DETECTION.to_yolo({"dog": 1})


def test_a_box_crops_the_upright_picture(tmp_path):
    pixels = np.arange(80, dtype=np.uint8).reshape(8, 10)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(pixels)).save(tmp_path / "turned.png", exif=exif)
    assert BOX.corners == (1, 2, 4, 4)
    for picture in (pixels, Image.fromarray(pixels), tmp_path / "turned.png"):
        assert np.asarray(BOX.crop(picture)).tolist() == [[21, 22, 23], [31, 32, 33]]
    assert BoundingBox(-5, 6.5, 6.2, 9).crop(pixels).tolist() == [[60, 61], [70, 71]]


def test_a_segmentation_is_exported_at_the_pictures_size():
    [cat] = SEGMENTATION.to_coco()
    assert coco.toBbox(cat["segmentation"]).tolist() == cat["bbox"] == [5, 0, 5, 4]


@settings(seeded, max_examples=100)
@given(
    arrays(np.uint8, st.tuples(st.integers(1, 7), st.integers(1, 7)), elements=st.integers(0, 1)),
    st.sampled_from([1, 9]),
)
def test_pycocotools_reads_any_mask_back(small, scale):
    mask = small.repeat(scale, 0).repeat(scale, 1)
    result, whole = instances(mask), np.pad(mask, [(2, 3), (1, 0)])
    assert np.array_equal(coco.decode(result.to_coco()[0]["segmentation"]), whole)
    if mask.any():
        corners = np.array(result.to_yolo().split()[1:], float).reshape(-1, 2) * whole.shape[::-1]
        assert np.array_equal(
            coco.decode(coco.frPyObjects([corners.round().ravel().tolist()], *whole.shape))[..., 0], whole
        )


def test_cropping_a_file_without_pillow(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(tasklib.InputError, match="only an array"):
        BoundingBox(0, 0, 1, 1).crop("photo.jpg")


def test_cocos_names_are_known_in_any_spelling_but_not_among_others(data):
    names = (data / "onnx/yolox/coco_classes.txt").read_text().splitlines()
    assert list(map(yolo_id, names)) == list(range(80))
    with_gaps = (data / "labels/ssd_mobilenet_v1/labelmap.txt").read_text().splitlines()[-90:]
    assert list(map(coco_id, with_gaps)) == [None if name == "???" else it for it, name in enumerate(with_gaps, 1)]
    assert has_coco_names([name.replace("couch", "sofa").replace(" ", "_") for name in ["N/A", *names]])
    assert not has_coco_names([*names, "helmet"])
    assert not has_coco_names(["cat", "dog"])


def test_a_list_of_embeddings_is_a_matrix():
    results = [tasklib.EmbeddingResult(row) for row in np.eye(3, dtype=np.float32)[:2]]
    np.testing.assert_array_equal(np.array(results), np.eye(3, dtype=np.float32)[:2], strict=True)
    assert not np.shares_memory(np.array(results[0]), results[0].embedding)


def test_an_embedding_prints_its_length_and_first_numbers():
    result = tasklib.EmbeddingResult(np.full(400, 0.05, np.float32))
    assert str(result) == "EmbeddingResult(400 numbers: 0.050, 0.050, 0.050, 0.050, ...)"
