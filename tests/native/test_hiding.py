"""Covering what was found, in a picture and through the gaps of a stream."""

import numpy as np
import pytest
from PIL import Image

import tasklib
from tasklib import BoundingBox, DetectedObject, DetectionResult, InputError
from tests.native.test_tiles import boxes
from tests.support.videos import face_at
from tools.harness import crowds

WAYS = pytest.mark.parametrize("hide", ["blur", "pixelate", "teal"])


@pytest.fixture
async def faces(publishers):
    async with await tasklib.load("object-detection", "BlazeFace", num_threads=1) as model:
        yield model


def found_at(*box):
    return DetectionResult([DetectedObject("face", 1.0, BoundingBox(*box))])


@WAYS
async def test_no_face_of_a_crowd_is_found_again(faces, hide):
    picture, truth = crowds.crowd((1080, 1080), crowds.face(), (300, 140, 100, 70, 50), seed=3)
    drawing = await tasklib.draw(await faces.predict(picture, tiles=True), picture, hide=hide)
    again = await faces.predict(drawing.pixels, tiles=True)
    assert crowds.tally(boxes(again), truth)[:2] == (0, 0)


@WAYS
@pytest.mark.parametrize("photo", ["landmarks/portrait.jpg", "images/segmentation_input_rotation0.jpg"])
async def test_hair_and_shoulders_around_a_cover_do_not_make_a_face(faces, data, photo, hide):
    result = await faces.predict(data / photo)
    assert result.objects
    again = await faces.predict((await tasklib.draw(result, data / photo, hide=hide)).pixels)
    assert crowds.tally(boxes(again), boxes(result))[:2] == (0, 0)


@WAYS
async def test_no_person_is_found_again(data, hide):
    photo = data / "landmarks/pose.jpg"
    options = {"allowlist": ["person"], "score_threshold": 0.3}
    async with await tasklib.load(
        "object-detection", data / "exports/ultralytics/yolo26n_int8.tflite", **options
    ) as model:
        result = await model.predict(photo)
        assert len(result.objects) == 1
        assert (await model.predict((await tasklib.draw(result, photo, hide=hide)).pixels)).objects == []


@pytest.mark.parametrize(
    ("box", "covered"),
    [((20, 40, 30, 15), (10, 35, 60, 60)), ((0, 85, 15, 15), (0, 80, 20, 100)), ((200, 0, 9, 9), None)],
)
async def test_the_cover_has_a_margin_and_nothing_else_is_drawn(box, covered):
    drawing = await tasklib.draw(found_at(*box), np.zeros((100, 100, 3), np.uint8), hide="red")
    assert Image.fromarray(drawing.pixels[..., :3]).getbbox() == covered


async def test_a_clear_colour_still_covers():
    drawing = await tasklib.draw(found_at(0, 0, 8, 8), np.full((8, 8, 3), 200, np.uint8), hide="#00000000")
    assert (drawing.pixels == (0, 0, 0, 255)).all()


@pytest.mark.parametrize(
    ("result", "hide", "message"),
    [
        (found_at(0, 0, 8, 8), "blurr", "is not a colour"),
        (DetectionResult([]), "", "is not a colour"),
        (found_at(0, 0, 8, 8), True, '"blur", "pixelate" or a colour'),
        (tasklib.ClassificationResult([]), "blur", "needs a result with objects"),
    ],
)
async def test_what_would_hide_nothing_is_refused(result, hide, message):
    with pytest.raises(InputError, match=message):
        await tasklib.draw(result, np.zeros((8, 8, 3), np.uint8), hide=hide)


@pytest.mark.parametrize("task", ["object-detection", "face-landmarks"])
async def test_a_moving_face_stays_covered_while_it_is_missed(publishers, task):
    """It moves on by more than its own width in the gap."""
    places = range(0, 240, 15)
    frames = [face_at(place) if number < 6 else face_at() for number, place in enumerate(places)]
    async with await tasklib.load(task, "BlazeFace" if task == "object-detection" else None) as model:
        results = [result async for result in model.stream(frames)]
    for place, result in zip(places, results, strict=True):
        drawing = await tasklib.draw(result, face_at(place), hide="black")
        assert not drawing.pixels[60:140, place + 40 : place + 115, :3].any()


async def test_the_cover_ends_after_fifteen_frames(faces):
    results = [result async for result in faces.stream([face_at(100), *[face_at()] * 17])]
    assert [len(result.lost_boxes or ()) for result in results] == [0, *[1] * 15, 0, 0]
