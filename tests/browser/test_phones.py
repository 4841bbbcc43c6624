"""What iOS refuses: a canvas of more than 16 megapixels, and an engine's memory. Chromium is made to do the same."""

import json
import re

import pytest
from PIL import ExifTags, Image, ImageStat

from tests.support import goldens
from tests.support.pictures import ASTRONAUT
from tests.support.scripts import Scripts

scripts = Scripts(__file__)

SCALE = 9
"""It makes the astronaut 21 megapixels."""
TIP_OF_NOSE = 1


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """The photo as it is, and stored on its side with the orientation that sets it upright."""
    folder = tmp_path_factory.mktemp("large")
    with Image.open(ASTRONAUT) as photo:
        enlarged = photo.convert("RGB").resize((photo.width * SCALE, photo.height * SCALE), Image.Resampling.NEAREST)
    enlarged.save(folder / "upright.jpg", quality=95)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 8
    enlarged.transpose(Image.Transpose.ROTATE_270).save(folder / "turned.png", exif=exif, compress_level=1)
    return folder


@pytest.mark.parametrize(("file", "as_element"), [("upright.jpg", True), ("turned.png", False)])
def test_a_photo_that_is_larger_than_a_canvas(page, site, large, file, as_element):
    site.routes["/large/"] = large
    arguments = {"task": "object-detection", "model": "BlazeFace", "url": f"/large/{file}", "asElement": as_element}
    for result in page.run(scripts.predictOnPhone, **arguments):
        goldens.check_astronaut_face(result, scale=SCALE)


def test_crops_of_a_photo_that_is_larger_than_a_canvas(page, site, large):
    site.routes["/large/"] = large
    arguments = {"task": "face-landmarks", "model": "FaceMesh", "url": "/large/upright.jpg", "asElement": True}
    for result in page.run(scripts.predictOnPhone, **arguments):
        [face] = result["objects"]
        x, y, *_ = face["points"][TIP_OF_NOSE]
        assert (x / SCALE, y / SCALE) == pytest.approx((227, 130), abs=10)  # The centre of her face, as in goldens.py.


def test_a_photo_that_is_larger_than_a_canvas_is_smoothed(page, site, large, tiny):
    settings = json.dumps({"resample": Image.Resampling.BICUBIC}).encode()
    site.routes |= {"/large/": large, "/smooth/": tiny / "colours", "/smooth/preprocessor_config.json": settings}
    options = {"labels": ["red", "green", "blue"], "mean": 0, "std": 255, "activation": "none"}
    results = page.run(
        scripts.predictOnPhone,
        task="image-classification",
        model="/smooth/",
        url="/large/upright.jpg",
        options=options,
    )
    with Image.open(ASTRONAUT) as photo:
        means = [mean / 255 for mean in ImageStat.Stat(photo.convert("RGB")).mean]
    scores = {found["className"]: found["score"] for found in results[0]["classes"]}
    assert [scores[name] for name in options["labels"]] == pytest.approx(means, abs=0.01)


@pytest.mark.parametrize("url", [None, "/tiny/arithmetic.onnx", "/tiny/arithmetic.tflite"])
def test_a_refusal_of_memory_is_put_plainly(page, tiny, url):
    message = page.run(scripts.failureWithoutMemory, url=url)
    assert re.match(f"BackendError: .*This device refused {'the engine' if url else 'Python'} the memory", message)
