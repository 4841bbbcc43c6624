"""Small objects in large pictures, which are pasted at known places."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import tasklib
from tasklib.processing.vision.slicing import tile_regions
from tests.support.seeded import seeded
from tools.harness import crowds

PHONE = (1080, 1920)


@pytest.fixture
async def faces(publishers):
    async with await tasklib.load("object-detection", "BlazeFace", num_threads=1) as model:
        yield model


def boxes(result):
    return [found.bounding_box.corners for found in result.objects]


async def test_every_face_of_a_crowd_is_found_once(faces):
    picture, truth = crowds.crowd(PHONE, crowds.face(), (300, 140, 100, 70, 50, 50, 35), seed=1)
    assert crowds.tally(boxes(await faces.predict(picture)), truth).found <= 1
    result = await faces.predict(picture, tiles=True)
    tally = crowds.tally(boxes(result), truth)
    assert tally.found == 7
    assert tally.repeated == 0
    for found in result.objects:
        left, top, right, bottom = found.bounding_box.corners
        x, y, _ = result.point(found, "nose_tip")
        assert left < x < right
        assert top < y < bottom


@pytest.mark.parametrize("width", [40, 90, 200])
async def test_a_face_is_found_once_wherever_the_edges_of_tiles_fall(faces, width):
    tallies = []
    for place in range(0, 360, 24):
        picture = Image.new("RGB", (960, 720), "grey")
        truth = crowds.paste(picture, crowds.face(), width, place, place)
        tallies.append(crowds.tally(boxes(await faces.predict(picture, tiles=True)), [truth]))
    assert set(tallies) == {crowds.Tally(found=1, repeated=0, false=0)}


async def test_the_limit_is_for_the_whole_picture(faces):
    picture, _ = crowds.crowd((960, 720), crowds.face(), (70, 50, 50), seed=1)
    everything = await faces.predict(picture, tiles=True)
    assert (await faces.predict(picture, tiles=True, max_results=2)).objects == everything.objects[:2]


async def test_a_stream_follows_small_faces(faces):
    picture, truth = crowds.crowd((960, 720), crowds.face(), (50, 50), seed=2)
    frames = [np.roll(np.asarray(picture), shift, axis=1) for shift in (0, 4, 8)]
    async for result in faces.stream(frames, tiles=True, score_threshold=0.75):
        assert sorted(found.track_id for found in result.objects) == [1, 2]
    assert crowds.tally(boxes(result), truth).found == 2


@pytest.mark.parametrize(
    ("task", "model", "threshold"),
    [
        (
            "object-detection",
            "models/coco_ssd_mobilenet_v1_1.0_quant_2018_06_29.tflite",
            0.7,
        ),  # It sees people in a cup at 0.6.
        ("object-detection", "exports/ultralytics/yolo26n_int8.tflite", 0.5),
        ("instance-segmentation", "exports/ultralytics/yolov8n-seg_256_int8.tflite", 0.5),
    ],
)
async def test_other_detectors_find_a_small_person_and_a_large_one_once(data, task, model, threshold):
    picture, truth = crowds.crowd((1280, 960), crowds.person(), (600, 130), seed=1)
    async with await tasklib.load(
        task, data / model, tiles=True, allowlist=["person"], score_threshold=threshold
    ) as detector:
        result = await detector.predict(picture)
    assert crowds.tally(boxes(result), truth) == crowds.Tally(found=2, repeated=0, false=0)
    for found in result.objects if task == "instance-segmentation" else ():
        assert 0.1 < found.mask.data.mean() < 0.4  # By the publisher's mask, this pose fills a fifth of its box.


@seeded
@given(st.tuples(*[st.integers(1, 9000)] * 2), st.tuples(*[st.integers(64, 1000)] * 2))
def test_the_tiles_of_each_scale_cover_the_picture_and_overlap(picture, frame):
    tiles = np.array(list(tile_regions(picture, frame))).reshape(-1, 4)
    assert len(tiles) < 1000
    for size in np.unique(tiles[:, 2:], axis=0):
        for axis in (0, 1):
            starts = np.unique(tiles[(tiles[:, 2:] == size).all(axis=1), axis])
            assert starts[0] == 0
            assert starts[-1] + size[axis] == picture[axis]
            assert np.diff(starts).max(initial=0) <= size[axis] * 2 / 3 + 1
