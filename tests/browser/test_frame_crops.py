"""Crops that are cut from a VideoFrame's own bytes, with no canvas."""

import av
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from tests.support import pictures
from tests.support.scripts import Scripts
from tools.harness.downloads import ROOT

scripts = Scripts(__file__)

WIDTH, HEIGHT, SIDE = 37, 23, 20
UNMOVED = (1, 0, 0, 0, 1, 0)


@pytest.fixture(autouse=True)
def host_modules(site):
    site.routes["/host/"] = ROOT / "tasklib/host/browser"


@pytest.fixture
def crop(page):
    """Its result has three channels if it was cut from the bytes, and four if it was drawn."""

    def cut(values, layout, affine, size):
        pixels = page.run(scripts.cut, bytes=values.ravel().tolist(), layout=layout, affine=list(affine), size=size)
        return np.reshape(pixels, (size[1], size[0], -1))

    return cut


def layout_of(form, width=WIDTH, height=HEIGHT, **more):
    return {"format": form, "codedWidth": width, "codedHeight": height, **more}


def video_colours(matrix, *, full_range=False):
    return {"matrix": matrix, "fullRange": full_range, "primaries": "bt709", "transfer": "iec61966-2-1"}


def some_affine(random):
    """A turned square that is often larger than the frame, or partly outside it."""
    angle, step, x, y = random.uniform([-np.pi, 0.2, 0, 0], [np.pi, 3, WIDTH, HEIGHT])
    cos, sin = step * np.cos(angle), step * np.sin(angle)
    return cos, -sin, x - SIDE / 2 * (cos - sin), sin, cos, y - SIDE / 2 * (sin + cos)


def by_scipy(rgb, affine):
    rows, columns = np.indices((SIDE, SIDE)) + 0.5
    x, y = np.tensordot(np.reshape(affine, (2, 3)), [columns, rows, np.ones_like(rows)], 1) - 0.5
    planes = np.moveaxis(rgb, -1, 0).astype(float)
    return np.dstack([ndimage.map_coordinates(plane, [y, x], order=1, mode="nearest") for plane in planes])


def test_rgb_gives_what_scipy_does(crop):
    random = np.random.default_rng(0)
    for form in ("RGBA", "RGBX", "BGRA", "BGRX") * 5:
        rgb, affine = random.integers(0, 256, (HEIGHT, WIDTH, 3)), some_affine(random)
        stored = np.dstack([rgb[..., ::-1] if "BGR" in form else rgb, np.full((HEIGHT, WIDTH), 255)])
        assert crop(stored, layout_of(form), affine, (SIDE, SIDE)) == pytest.approx(by_scipy(rgb, affine), abs=2.5)


def test_the_brightness_of_yuv_is_interpolated_as_scipy_does_it(crop):
    random = np.random.default_rng(0)
    for form in ("I420", "NV12") * 5:
        grey, affine = random.integers(0, 256, (HEIGHT, WIDTH)), some_affine(random)
        stored = np.append(grey, np.full((WIDTH + 1) * (HEIGHT + 1) // 2, 128))
        layout = layout_of(form, colorSpace=video_colours("bt709", full_range=True))
        expected = by_scipy(np.dstack([grey] * 3), affine)
        assert crop(stored, layout, affine, (SIDE, SIDE)) == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize(("form", "in_ffmpeg"), [("I420", "yuv420p"), ("NV12", "nv12")])
def test_the_colours_of_yuv_are_ffmpegs(crop, form, in_ffmpeg):
    photo = av.VideoFrame.from_image(Image.open(pictures.ASTRONAUT).convert("RGB").resize((48, 32)))
    for matrix, standard in (("bt709", "ITU709"), ("smpte170m", "ITU601"), ("bt470bg", "ITU601")):
        for levels in ("MPEG", "JPEG"):
            frame = photo.reformat(format="yuv420p", dst_colorspace=standard, dst_color_range=levels)
            expected = frame.to_ndarray(format="rgb24", src_colorspace=standard, src_color_range=levels)
            stored = frame.to_ndarray(format=in_ffmpeg)
            layout = layout_of(form, 48, 32, colorSpace=video_colours(matrix, full_range=levels == "JPEG"))
            assert crop(stored, layout, UNMOVED, (48, 32)) == pytest.approx(expected, abs=3), (matrix, levels)


def test_only_the_visible_part_of_a_frame_is_read(crop):
    grey = np.random.default_rng(0).integers(0, 256, (24, 32))
    visible = {"x": 4, "y": 2, "width": 21, "height": 15}
    layout = layout_of("I420", 32, 24, visibleRect=visible, colorSpace=video_colours("bt709", full_range=True))
    found = crop(np.append(grey, np.full(grey.size // 2, 128)), layout, UNMOVED, (23, 17))
    assert np.array_equal(found, np.dstack([np.pad(grey[2:17, 4:25], (0, 2), "edge")] * 3))


def test_a_frame_that_is_shown_turned_is_cut_upright(crop):
    grey = np.random.default_rng(0).integers(0, 256, (24, 32))
    layout = layout_of("I420", 32, 24, rotation=90, colorSpace=video_colours("bt709", full_range=True))
    found = crop(np.append(grey, np.full(grey.size // 2, 128)), layout, UNMOVED, (24, 32))
    assert found[..., 1] == pytest.approx(np.rot90(grey, -1), abs=2)


def test_a_crop_that_lies_very_far_away_has_the_colour_of_the_edge(crop):
    stored = np.full((HEIGHT, WIDTH, 4), 255)
    stored[:, -1, :3] = 7
    assert (crop(stored, layout_of("RGBA"), (1, 0, 65536, 0, 1, 0), (4, 4))[..., :3] == 7).all()


def test_unusual_colours_are_left_to_the_browser(page):
    see_through, wide, wide_as_drawn = page.run(scripts.cutUnusualColours)
    assert see_through == pytest.approx([204, 204, 255, 255], abs=1)
    assert wide[0] == pytest.approx([200, 40, 90, 255], abs=2)
    assert wide[1] == pytest.approx(wide_as_drawn[:3], abs=2)


def test_frames_that_are_open_together_keep_their_own_bytes(page):
    colours = page.run(scripts.cutOpenFrames)
    assert colours == [[2, 2, 2], [3, 3, 3]]


def test_a_frame_that_cannot_be_copied_is_drawn(page):
    pixel = page.run(scripts.cutUncopyableFrame)
    assert pixel == [9, 8, 7, 255]


@pytest.mark.parametrize("clip", ["asl_hand.25fps.mp4", "pose_squats.mp4"])
def test_a_decoded_frame_has_the_colours_that_the_browser_draws(page, data, clip):
    cut, drawn = page.run(scripts.cutAndDraw, clip=clip)
    errors = np.abs(np.reshape(cut, (120, 120, 3)) - np.reshape(drawn, (120, 120, 4))[..., :3])
    assert errors.mean() < 1


def test_a_region_of_a_yuv_frame_is_scaled_as_scipy_does_it(page):
    grey = np.random.default_rng(0).integers(0, 256, (24, 32))
    pixels = page.run(
        scripts.scaleRegion,
        side=SIDE,
        bytes=np.append(grey, np.full(grey.size // 2, 128)).tolist(),
        layout=layout_of("I420", 32, 24, colorSpace=video_colours("bt709", full_range=True)),
    )
    expected = by_scipy(np.dstack([grey] * 3), (30 / SIDE, 0, 2, 0, 10 / SIDE, 5))
    assert np.reshape(pixels, expected.shape) == pytest.approx(expected, abs=1.5)
