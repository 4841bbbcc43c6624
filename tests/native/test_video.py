"""Streams, video files and tracking on CPython."""

import json
import tracemalloc

import av
import numpy as np
import pytest

import tasklib
from tasklib import InputError
from tasklib.api.model import runner_of
from tasklib.cli import main
from tests.support import landmarks
from tests.support.landmarks import FOLDER
from tests.support.videos import face_at, write_video

pytestmark = pytest.mark.usefixtures("data", "publishers")

SQUATS = FOLDER / "video/pose_squats.mp4"


def counting(model, part):
    engine, calls = runner_of(model).pipeline.parts[part].engine, []
    run = engine.run
    engine.run = lambda *arguments: calls.append(1) or run(*arguments)
    return calls


@pytest.mark.parametrize(
    ("kind", "clip", "points", "mean"),
    [("hand", "asl_hand.25fps.mp4", "asl_hand.full", 2), ("pose", "pose_squats.mp4", "pose_squats.full", 5)],
)
async def test_the_published_clips(kind, clip, points, mean):
    """MediaPipe's own wheel is off by 0.2 pixels on average for the hand, and by 2.5 for the pose."""
    model, expected = await tasklib.load(f"{kind}-landmarks", max_results=1), landmarks.read(f"video/{points}")
    searches = counting(model, "detector")
    frames = [(frame.time, *frame.result.objects) async for frame in model.watch(FOLDER / "video" / clip)]
    errors = np.abs(
        [found.points[:, :2] - np.array(theirs)[:, :2] for (_, found), theirs in zip(frames, expected, strict=True)]
    )
    assert len(frames) == len(expected)
    assert errors.mean() <= mean
    assert {found.track_id for _, found in frames} == {1}
    assert len(searches) < len(frames) / 10
    assert frames[0][0] == 0
    assert np.diff([time for time, _ in frames]).min() > 0


@pytest.mark.parametrize(("task", "name"), [("face-landmarks", None), ("object-detection", "BlazeFace")])
async def test_ids_stay_newcomers_are_found_and_two_streams_do_not_meet(task, name):
    model = await tasklib.load(task, name)
    frames = [*(face_at(step) for step in range(0, 40, 8)), *[face_at(40, 300)] * 12, *[face_at(300)] * 2]
    one, other = model.stream(frames), model.stream([face_at(200)] * len(frames))
    seen = []
    async for result in one:
        seen.append({found.track_id: found.bounding_box.origin_x > 240 for found in result.objects})
        assert [found.track_id for found in (await anext(other)).objects] == [1]
    assert seen[:5] == [{1: False}] * 5
    assert seen[15:] == [{1: False, 2: True}] * 2 + [{2: True}] * 2
    assert "trackId" not in (await model.predict(frames[0])).to_dict()["objects"][0]


async def test_jitter_is_smoothed_and_an_unrelated_picture_starts_afresh():
    model, noise = await tasklib.load("face-landmarks"), np.random.default_rng(0)
    frames = [np.clip(face_at(100) + noise.normal(0, 3, (200, 480, 3)), 0, 255).astype(np.uint8) for _ in range(30)]

    async def jitter(smooth):
        points = [result.objects[0].points async for result in model.stream(frames, smooth=smooth)]
        return np.abs(np.diff(points[5:], axis=0)).mean()

    assert await jitter(True) < 0.5 * await jitter(False)
    *_, last = [result async for result in model.stream([frames[0], face_at(300)])]
    assert np.array_equal(last.objects[0].points, (await model.predict(face_at(300))).objects[0].points)


async def test_memory_is_flat_over_2000_frames():
    model, frame, sizes = await tasklib.load("face-landmarks", num_threads=1), face_at(100)[:, :280], []
    async for _ in model.watch(frame.copy() for _ in range(2000)):
        if len(sizes) == 100:
            tracemalloc.start()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert min(sizes[-100:]) - min(sizes[200:300]) < 200_000  # The list of sizes itself takes half of that.


@pytest.mark.parametrize("rotation", [90, -90, 180])
async def test_a_phones_video_is_upright(tmp_path, rotation):
    path = write_video(tmp_path / "phone.mp4", [face_at(100)] * 2, rotation)
    frames = [frame async for frame in (await tasklib.load("object-detection", "BlazeFace")).watch(str(path))]
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1])
    assert np.abs(frames[0].picture.astype(int) - face_at(100)).mean() < 4


@pytest.mark.parametrize(("name", "options"), [("cut.mp4", {"movflags": "faststart"}), ("cut.webm", {})])
async def test_the_frames_before_damage_are_kept(tmp_path, name, options):
    noise = np.random.default_rng(0).integers(0, 256, (40, 64, 64, 3), np.uint8)
    whole = write_video(tmp_path / name, noise, **options).read_bytes()
    model, times = await tasklib.load("object-detection", "BlazeFace"), []
    assert len([result async for result in model.stream(whole)]) == 40

    async def read(source):
        async for frame in model.watch(source):
            times.append(frame.time)

    with pytest.raises(InputError, match="is (damaged|cut off) after"):
        await read(whole[: len(whole) // 2])
    assert 3 < len(times) < 30
    for source, message in [
        (b"not a video", "not video in a known format"),
        (tmp_path / "absent.mp4", "Could not read"),
    ]:
        with pytest.raises(InputError, match=message):
            await read(source)


def test_the_command_writes_an_annotated_video(tmp_path, capsys):
    source, out = write_video(tmp_path / "in.mp4", [face_at(step) for step in (100, 104, 108)]), tmp_path / "out.mp4"
    assert main(["run", "face-landmarks", str(source), "--draw", str(out), "--color", "red", "--json"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(line["time"], line["objects"][0]["trackId"]) for line in lines] == [(0, 1), (0.1, 1), (0.2, 1)]
    with av.open(str(out)) as container:
        frames = list(container.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.2])
    red, green, _ = frames[2].to_ndarray(format="rgb24")[80:120, 170:200].mean(axis=(0, 1))
    assert red - green > 80
