"""One command covers the faces in a video and keeps its audio. FFmpeg writes the videos, and judges the outcome."""

import av
import numpy as np
import pytest

import tasklib
from tasklib.cli import main
from tests.native.test_cli import run
from tests.support import ffmpeg
from tests.support.videos import write_video
from tools.harness import crowds

HIDE = ("run", "object-detection", "--model", "BlazeFace", "--num-threads", "1", "--hide", "blur")
CLOCK = ("-f", "lavfi", "-i", "color=black:s=64x48:r=10:d=4,drawbox=c=white:t=fill:enable='gte(t,2)'")
"""It turns white after two seconds."""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, publishers):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def beep(at):
    return "-f", "lavfi", "-i", f"aevalsrc='sin(3000*t)*gte(t,{at})':s=44100:d={at + 1}"


def lag(path):
    """By how many seconds the beep follows the flash, as a player shows them."""
    with av.open(str(path)) as file:
        start = file.start_time / av.time_base
        flash = next(frame.time for frame in file.decode(video=0) if frame.to_ndarray(format="gray").mean() > 128)
    return np.argmax(np.abs(ffmpeg.played(path)) > 0.3) / 16_000 - (flash - start)


@pytest.mark.parametrize(
    ("name", "arguments", "drawing"),
    [
        ("plain.mp4", (*CLOCK, *beep(2)), "out.mp4"),
        ("plain.mp4", (*CLOCK, *beep(2)), "out.mkv"),
        ("late-audio.mp4", (*CLOCK, "-itsoffset", 1.5, *beep(0.5)), "out.mov"),
        ("late-video.mkv", ("-itsoffset", 1, *CLOCK, *beep(3), "-c:a", "aac"), "out.mp4"),
        ("camera.mov", (*CLOCK, *beep(2), "-c:a", "pcm_s16le", "-ac", 6), "out.mp4"),
        ("gap.webm", (*CLOCK, *beep(1), "-af", "asetpts='PTS+gte(T,0.5)/TB'"), "out.mp4"),
        ("camcorder.mts", (*CLOCK, *beep(2), "-c:a", "ac3"), "out.mp4"),
    ],
)
def test_the_audio_stays_in_step(folder, name, arguments, drawing):
    ffmpeg.ffmpeg(*arguments, name)
    assert main([*HIDE, name, "--draw", drawing]) == 0
    assert lag(folder / drawing) == pytest.approx(lag(folder / name), abs=0.03)
    assert lag(folder / drawing) == pytest.approx(0, abs=0.05)


def test_a_video_from_an_address_keeps_its_audio(folder, site):
    ffmpeg.ffmpeg(*CLOCK, *beep(2), "-c:a", "libopus", "in.mkv")
    site.routes["/in.mkv"] = folder / "in.mkv"
    assert main([*HIDE, f"{site.url}/in.mkv", "--draw", "out.mp4"]) == 0
    assert lag(folder / "out.mp4") == pytest.approx(0, abs=0.05)


async def test_a_phones_video_loses_its_faces_and_its_place_but_not_its_audio(folder):
    picture, truth = crowds.crowd((720, 1280), crowds.face(), (130, 70, 45), seed=4)
    write_video(folder / "silent.mp4", [np.asarray(picture)] * 3, rotation=-90)
    tags = ("-metadata", "location=+48.8577+002.2950/", "-metadata:s:a", "handler_name=48.8577")
    ffmpeg.ffmpeg("-i", "silent.mp4", *beep(0), "-c:v", "copy", *tags, "phone.mp4")
    assert run(*HIDE, "phone.mp4", "--tiles", "--draw", "out.mp4").returncode == 0

    async with await tasklib.load("object-detection", "BlazeFace", tiles=True) as model:
        for name, expected in {"phone.mp4": 3, "out.mp4": 0}.items():
            boxes = [[it.bounding_box.corners for it in result.objects] async for result in model.stream(name)]
            assert [crowds.tally(each, truth).found for each in boxes] == [expected] * 3
    assert np.array_equal(ffmpeg.played(folder / "out.mp4"), ffmpeg.played(folder / "phone.mp4"))
    assert b"48.85" not in ffmpeg.ffmpeg("-i", "out.mp4", "-f", "ffmetadata", "-") + (folder / "out.mp4").read_bytes()


def test_a_task_that_finds_no_objects_is_told_so_before_it_runs():
    assert run("run", "image-segmentation", "a.png", "--hide", "blur", "--draw", "out.png").returncode == 2
