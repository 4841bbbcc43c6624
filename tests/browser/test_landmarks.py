"""Faces, hands and bodies behind the script tag, `watch`, and what `draw` can do on both hosts."""

import numpy as np
import pytest
from PIL import Image
from pytest_pyodide import run_in_pyodide

import tasklib
from tests.support import landmarks
from tests.support.pages import in_camel_case
from tests.support.pictures import ASTRONAUT, saved
from tests.support.scripts import Scripts
from tests.support.videos import face_at, write_video

scripts = Scripts(__file__)


@pytest.mark.core
@pytest.mark.parametrize(("kind", "options"), landmarks.MODELS[::2])
def test_the_published_points_on_the_first_call_and_on_later_ones(warm, site, data, kind, options):
    changes = {name: landmarks.changed(kind, name) for name in ("as it is", "turned left", "12 megapixels")}
    site.routes |= {f"/{kind}/{name}.jpg": saved(photo, "JPEG", quality=97) for name, (photo, _) in changes.items()}
    *results, empty = warm.run(
        scripts.predictTwice,
        kind=kind,
        options=options,
    )
    for result, (_, back) in zip(results, [*changes.values(), changes["as it is"]], strict=True):
        assert landmarks.error(kind, result, back) <= landmarks.tolerance(kind, options)
    assert results[0] == results[-1]
    assert empty["objects"] == []


def test_a_bundle_a_mask_and_a_point_by_name(warm, data):
    face, pose, nose, message = warm.run(scripts.useBundle)
    landmarks.check_bundle(face)
    landmarks.check_pose_extras(pose)
    assert nose == pose["objects"][0]["points"][0]
    assert message[:30] == "InputError: No point is called"


def test_a_pose_has_the_same_points_with_its_mask_and_without(warm, data):
    plain, masked = warm.run(scripts.poseWithAndWithoutMask)
    assert plain["objects"] == masked["objects"] != []


async def test_a_phones_videos_are_read_upright(warm, site, tmp_path):
    """Each video has its face in another place. The expected points are CPython's, in the frames before encoding."""
    upright = [face_at(place) for place in (0, 80, 160, 240, 320)]
    for number, rotation in enumerate((0, 0, 90, 180, -90)):
        path = write_video(tmp_path / f"{number}.mp4", [upright[number]] * 2, rotation)
        site.routes[f"/{path.name}"] = path
    results = warm.run(scripts.readPhoneVideo)
    expected = await (await tasklib.load("face-landmarks")).predict_batch(upright)
    for result, wanted in zip(results, expected, strict=True):
        [face] = result["objects"]
        assert np.abs(face["points"] - wanted.objects[0].points)[:, :2].mean() < 1


def test_watch_gives_each_result_its_own_frame_and_starts_afresh_after_a_seek(warm, data):
    frames, closed = warm.run(scripts.watchWithSeek)
    for frame in frames:
        assert np.abs(np.subtract(frame["points"], frame["alone"]))[:, :2].mean() < 8
    ids = [frame["trackId"] for frame in frames]
    assert closed is True
    assert frames[4]["time"] < frames[3]["time"]
    assert set(ids[:4]) & set(ids[4:]) == set()


@run_in_pyodide
async def watch_and_draw(selenium, site):
    from pathlib import Path

    import js

    import tasklib

    model = await tasklib.load("pose-landmarks", variant="lite")
    canvas, source = js.OffscreenCanvas.new(1, 1), [f"{site}/data/landmarks/pose.jpg"]
    if in_page := hasattr(js, "document"):
        source = js.document.createElement("video")
        source.crossOrigin, source.muted, source.src = "anonymous", True, f"{site}/data/landmarks/video/pose_squats.mp4"
    async for frame in model.watch(source):
        drawing = await tasklib.draw(frame.result, frame.picture, canvas=canvas, color="#f00", line_width=9)
        break
    if in_page:
        drawing.save("out.jpg")
        assert Path("out.jpg").read_bytes()[:2] == b"\xff\xd8"
    x, y, _ = frame.result.objects[0].points[[23, 25]].mean(axis=0).tolist()
    return [canvas.width == drawing.pixels.shape[1], list(canvas.getContext("2d").getImageData(x, y, 1, 1).data)]


def test_python_in_a_page_watches_a_video_and_draws_on_a_canvas(python, site, publishers, data):
    outcome = watch_and_draw(
        python,
        site=site.url,
    )
    assert outcome == [True, [255, 0, 0, 255]]


@pytest.fixture(params=["CPython", "page"])
def draw(request, warm, site):
    async def pixels(result=None, **options):
        if request.param == "CPython":
            result = result or await (await tasklib.load("image-segmentation", "Selfie")).predict(ASTRONAUT)
            return (await tasklib.draw(result, ASTRONAUT, **options)).pixels.astype(int)
        if isinstance(options.get("background"), np.ndarray):
            site.routes["/behind.png"] = saved(Image.fromarray(options["background"]), "PNG")
            options["background"] = "/behind.png"
        words = warm.run(scripts.draw, result=result and result.to_dict(), options=in_camel_case(options))
        return np.array(words, "<u4").view(np.uint8).reshape(512, 512, 4).astype(int)

    return pixels


async def test_the_background_is_blurred_replaced_or_removed_with_soft_edges(draw):
    photo, face, flag = np.asarray(Image.open(ASTRONAUT), int), np.s_[110:150, 205:245], np.s_[20:140, 5:70]
    removed, blurred = await draw(background="remove"), await draw(background="blur")
    assert removed[face][..., 3].min() == 255
    assert removed[flag][..., 3].max() == 0
    assert ((removed[130, :, 3] > 20) & (removed[130, :, 3] < 235)).sum() >= 4
    assert np.array_equal(blurred[face][..., :3], photo[face])
    assert np.abs(np.diff(blurred[flag][..., :3], axis=1)).mean() < 0.5 * np.abs(np.diff(photo[flag], axis=1)).mean()
    for background in ("#0000ff", np.full((9, 20, 3), (0, 0, 255), np.uint8)):
        assert ((await draw(background=background))[flag] == (0, 0, 255, 255)).all()


async def test_labels_do_not_cover_each_other_and_can_be_left_out(draw):
    def boxed(count):
        box = tasklib.BoundingBox(100, 100, 200, 200)
        return tasklib.DetectionResult([tasklib.DetectedObject("thing", 0.5, box)] * count)

    async def tagged_rows(count, **options):
        return (
            ((await draw(boxed(count), color="#00f", line_width=1, **options))[:, 103] == (0, 0, 255, 255))
            .all(axis=1)
            .sum()
        )

    assert [await tagged_rows(1), await tagged_rows(3)] == pytest.approx([21, 63], abs=3)
    assert await tagged_rows(3, labels=False) <= 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colour": "red"}, "`colour` is not an option of draw"),
        ({"color": "reddish"}, "reddish. is not a colour"),
        ({"line_width": 0}, "must be a number above 0"),
        ({"background": "blur"}, "needs a result with a mask"),
    ],
)
async def test_an_option_that_cannot_be_followed_is_refused(draw, options, message):
    found = tasklib.DetectedObject("thing", 0.5, tasklib.BoundingBox(0, 0, 9, 9))
    with pytest.raises(Exception, match=message):
        await draw(tasklib.DetectionResult([found]), **options)


async def test_a_jpeg_has_white_for_what_is_clear(tmp_path, publishers):
    result = await (await tasklib.load("image-segmentation", "Selfie")).predict(ASTRONAUT)
    (await tasklib.draw(result, ASTRONAUT, background="remove")).save(tmp_path / "out.jpg")
    image = Image.open(tmp_path / "out.jpg")
    assert image.format == "JPEG"
    assert image.getpixel((30, 60)) == (255, 255, 255)
