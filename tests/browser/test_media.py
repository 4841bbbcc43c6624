"""A browser reads audio and video files as FFmpeg plays them."""

import base64

import numpy as np
import pytest

from tests.support import ffmpeg, sounds, tiny_models
from tests.support.ffmpeg import MEDIA
from tests.support.scripts import Scripts

scripts = Scripts(__file__)

METER = """g (float[1, 4000] x) => (float[1, 2] y) {
    squares = Mul(x, x)
    mean = ReduceMean <axes = [1]> (squares)
    y = Concat <axis = 1> (mean, mean)
}"""


def loudness(page, site, path):
    site.routes |= {"/meter.onnx": tiny_models.from_text(METER), f"/{path.name}": path}
    return page.run(
        scripts.loudness,
        url=f"/{path.name}",
    )


@pytest.mark.parametrize("name", ffmpeg.IN_BROWSERS)
def test_audio(warm, site, data, tmp_path, name):
    path = ffmpeg.sound_file(name, tmp_path)
    ffmpeg.check_plays_alike(loudness(warm, site, path), path)


@pytest.mark.core
def test_channels_in_opposite_phase_do_not_cancel(warm, site, data):
    expected = ffmpeg.loudness(sounds.samples("austen_0870.wav"))
    assert loudness(warm, site, MEDIA / "st_inverted.wav") == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("name", "height", "index"), [("mirror.mp4", 836, 5), ("sar2.mp4", 854, 1)])
def test_a_video_is_read_as_it_is_shown(warm, data, name, height, index):
    frame = ffmpeg.shown(MEDIA / name, 480, height)[index]
    from_video, from_ffmpeg = warm.run(
        scripts.readVideo,
        url=f"/data/cases/media/{name}",
        rgba=base64.b64encode(np.dstack([frame, np.full(frame.shape[:2], 255, np.uint8)])).decode(),
    )
    assert from_video["pictureSize"] == {"width": 480, "height": height}
    [found], [expected] = from_video["objects"], from_ffmpeg["objects"]
    assert found["className"] == expected["className"]
    assert np.abs(np.subtract(found["points"], expected["points"])).max() < 8
