"""One input has one answer, and what cannot have a right one is refused."""

import hashlib

import numpy as np
import pytest
from PIL import Image

import tasklib
from tasklib import DownloadError, InputError, ModelError
from tests.support import goldens
from tests.support.landmarks import FOLDER
from tests.support.videos import face_at

pytestmark = pytest.mark.usefixtures("data", "publishers")


async def test_an_int8_models_answer_does_not_depend_on_its_batch(zero_shot, data):
    texts = [line.split("\t")[0] for line in (data / "eval/reviews/yelp_labelled.txt").read_text().splitlines()[:100]]
    model = await tasklib.load("text-embedding")
    for text, together in zip(texts, await model.predict_batch(texts), strict=True):
        assert together.embedding == pytest.approx((await model.predict(text)).embedding, abs=1e-5)


@pytest.mark.parametrize("text", ["สวัสดีครับ", "😀😀", "สวัสดี! 😀?"])
async def test_a_text_of_unknown_tokens_has_no_embedding(zero_shot, text):
    model = await tasklib.load("text-embedding")
    with pytest.raises(InputError, match="no word that the model knows"):
        await model.predict(text)
    await model.predict(f"{text} hello")


async def test_zero_shot_with_a_lone_a_repeated_or_a_joined_label(zero_shot):
    model = await tasklib.load("nl-classification")
    meal, match = "Bake the bread, and serve it with soup.", "The striker scored twice in the final."
    fitting, unfitting = await model.predict_batch([meal, match], labels=["food"])
    assert fitting.classes[0].score > 0.5 > unfitting.classes[0].score
    assert await model.predict(meal, labels=["food", "sport", "food"]) == await model.predict(
        meal, labels=["food", "sport"]
    )
    with pytest.raises(InputError, match="list of class names"):
        await model.predict(meal, labels="food, sport")


@pytest.mark.parametrize("labels", [["positive", "negative"], ["Positive", "bad"]])
async def test_labels_that_would_swap_the_classes(data, labels):
    with pytest.raises(ModelError, match="swap"):
        await tasklib.load("nl-classification", data / goldens.REVIEWS, labels=labels)
    model = await tasklib.load("nl-classification", data / goldens.REVIEWS)
    with pytest.raises(InputError, match="swap"):
        await model.predict("What a waste of my time.", labels=labels)
    assert (await model.predict("What a waste of my time.", labels=["bad", "good"])).classes[0].class_name == "bad"


async def test_a_hash_and_a_file_count_for_a_built_in_model_of_several_parts(speech):
    for task in ("hand-landmarks", "speech-recognition"):
        with pytest.raises(DownloadError, match="sha256"):
            await tasklib.load(task, sha256="0" * 64)
    with pytest.raises(DownloadError, match="absent.onnx"):
        await tasklib.load("speech-recognition", file="onnx/absent.onnx")
    right = hashlib.sha256((speech / "onnx/encoder_model_quantized.onnx").read_bytes()).hexdigest()
    (await tasklib.load("speech-recognition", sha256=right)).close()


async def test_cocos_classes_get_cocos_ids(data):
    """In COCO's annotations a cat is 17 and a dog 18, and in Ultralytics' coco.yaml they are 15 and 16."""
    model = await tasklib.load("object-detection", data / goldens.SSD, max_results=4)
    result = await anext(model.stream([data / "images/cats_and_dogs.jpg"]))
    assert [found.class_name for found in result.objects] == ["cat", "cat", "cat", "dog"]
    assert [record["category_id"] for record in result.to_coco()] == [17, 17, 17, 18]
    assert [line.split()[0] for line in result.to_yolo().splitlines()] == ["15", "15", "15", "16"]


async def test_a_pose_has_cocos_keypoints():
    result = await (await tasklib.load("pose-landmarks")).predict(FOLDER / "pose.jpg")
    [body], [record] = result.objects, result.to_coco()
    keypoints = np.reshape(record["keypoints"], (17, 3))
    assert record["category_id"] == 1
    for place, name in [(0, "nose"), (5, "left_shoulder"), (16, "right_ankle")]:
        assert keypoints[place].tolist() == [*result.point(body, name)[:2], 2]
    assert len(result.to_yolo().split()) == 5 + 3 * 17


@pytest.mark.parametrize("task", ["face-landmarks", "hand-landmarks", "pose-landmarks"])
async def test_a_stream_of_unrelated_photos_gives_what_predict_gives(task):
    photos = [Image.open(FOLDER / name).resize((640, 480)) for name in ("portrait.jpg", "pose.jpg", "hands.jpg")]
    photos += [photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT) for photo in photos[::-1]]
    photos += [face_at(100), face_at(130, 310), face_at(160)]
    model = await tasklib.load(task)
    streamed = [result async for result in model.stream(photos)]
    for found, alone in zip(streamed, await model.predict_batch(photos), strict=True):
        assert [it.points.tolist() for it in found.objects] == [it.points.tolist() for it in alone.objects]


@pytest.mark.parametrize(("task", "name"), [("face-landmarks", None), ("object-detection", "BlazeFace")])
async def test_a_face_in_the_same_place_after_a_cut_has_a_new_id(task, name):
    other = face_at(100).copy()
    other[:, 260:] = 255
    model = await tasklib.load(task, name)
    assert [result.objects[0].track_id async for result in model.stream([face_at(100), other, other])] == [1, 2, 2]
