"""Audio and video files are read as FFmpeg plays them."""

import io
import struct

import av
import numpy as np
import pytest
from PIL import Image

from tasklib import InputError
from tasklib.host import host
from tasklib.inputs.pictures import opened_picture
from tasklib.inputs.sounds import open_sound
from tests.support import ffmpeg, sounds
from tests.support.ffmpeg import MEDIA
from tests.support.videos import face_at

pytestmark = pytest.mark.usefixtures("data")


async def heard(source):
    sound = await open_sound(source, 16_000, None)
    return np.concatenate([chunk async for chunk in sound.chunks])


async def seen(source):
    return [shot async for shot in await host.frames(source, copies=True)]


@pytest.mark.parametrize("name", ffmpeg.SOUNDS)
async def test_audio(name, tmp_path):
    path = ffmpeg.sound_file(name, tmp_path)
    ffmpeg.check_plays_alike(ffmpeg.loudness(await heard(path)), path)


async def test_channels_in_opposite_phase_do_not_cancel():
    left = sounds.samples("austen_0870.wav")
    assert np.corrcoef(await heard(MEDIA / "st_inverted.wav"), left)[0, 1] > 0.999
    assert np.array_equal(await heard((np.stack([left, -left]), 16_000)), left)


async def test_an_estimated_length_is_measured_before_it_counts_as_too_long():
    sound = await host.open_sound(MEDIA / "adts.aac", 16_000, longest=60)
    assert sound.seconds == pytest.approx(len(ffmpeg.played(MEDIA / "adts.aac")) / 16_000, abs=0.1)


@pytest.mark.parametrize("rate", [1, 2**31 - 1])
async def test_an_impossible_rate(rate):
    content = bytearray(ffmpeg.SPEECH.read_bytes())
    struct.pack_into("<II", content, 24, rate, 2 * rate)
    with pytest.raises(InputError, match="rate must be"):
        await heard(content)


@pytest.mark.parametrize("suffix", ["m4a", "mka", "avi", "flac"])
async def test_audio_that_is_cut_off(suffix, tmp_path):
    ffmpeg.ffmpeg("-i", ffmpeg.OTHER, "-movflags", "faststart", path := tmp_path / f"whole.{suffix}")
    with pytest.raises(InputError, match="is (cut off|damaged) after"):
        await heard(path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize(
    ("name", "count", "size"),
    [
        ("endtrim.mp4", 75, None),
        ("dropped.avi", 24, None),
        ("cam.mts", 7, None),
        ("mirror.mp4", 25, (480, 836)),
        ("sar2.mp4", 5, (480, 854)),
    ],
)
async def test_video(name, count, size):
    pictures = np.array([shot.picture for shot in await seen(MEDIA / name)])
    assert len(pictures) == count
    assert size in (None, pictures.shape[2:0:-1])
    expected = ffmpeg.shown(MEDIA / name, *pictures.shape[2:0:-1])
    assert np.abs(pictures[::6].astype(int) - expected[:count:6]).mean() < 3


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("is_mirrored", [False, True])
async def test_every_display_matrix(degrees, is_mirrored, tmp_path):
    with av.open(str(path := tmp_path / "phone.mp4"), "w") as container:
        stream = container.add_stream("h264", rate=10, width=480, height=200)
        stream.set_display_rotation(degrees, hflip=is_mirrored)
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(face_at(20))), *stream.encode(None)])
    [(picture, _)] = await seen(path)
    assert np.abs(picture.astype(int) - ffmpeg.shown(path, *picture.shape[1::-1])[0]).mean() < 2


async def test_the_colours_of_bt709(tmp_path):
    tagged = ("-vf", "scale=out_color_matrix=bt709", "-colorspace", "bt709", "-pix_fmt", "yuv420p")
    ffmpeg.ffmpeg("-f", "lavfi", "-i", "color=0x20c040:s=64x64:d=0.04", *tagged, path := tmp_path / "hd.mp4")
    [(picture, _)] = await seen(path)
    assert picture[32, 32].tolist() == pytest.approx(ffmpeg.shown(path, 64, 64)[0, 32, 32].tolist(), abs=2)


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG"])
async def test_an_animation(kind):
    first, *rest = (Image.new("RGB", (8, 8), colour) for colour in ("red", "lime", "blue"))
    first.save(file := io.BytesIO(), kind, save_all=True, append_images=rest, duration=[200, 50, 50], lossless=True)
    shots = await seen(file)
    assert [shot.picture[0, 0].tolist() for shot in shots] == [[255, 0, 0], [0, 255, 0], [0, 0, 255]]
    assert [shot.moment.time for shot in shots] == [0, 0.2, 0.25]


async def test_the_reported_animation():
    assert len(await seen(MEDIA / "anim.webp")) == (MEDIA / "anim.webp").read_bytes().count(b"ANMF")


@pytest.mark.parametrize("depth", [8, 10, 12, 14, 16])
async def test_uint16_of_any_depth(depth):
    grey = face_at(100)[..., 0]
    for source in (grey.astype(np.uint16) << depth - 8, Image.fromarray(grey.astype(np.uint16) << depth - 8)):
        async with opened_picture(source) as picture:
            assert np.array_equal(picture.rgba()[..., 0], grey)
