"""People's own pictures on CPython, and drawing on them."""

import tracemalloc
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import tasklib
from tasklib.host.pictures import open_picture
from tests import goldens, pictures
from tests.pictures import ASTRONAUT


@pytest.fixture
async def faces(publishers):
    return await tasklib.load("object-detection", "BlazeFace")


async def test_every_form_gives_the_same_face(faces, site):
    pixels = np.asarray(Image.open(ASTRONAUT))
    opaque = np.dstack([pixels, np.full((512, 512), 255, np.uint8)])
    sources = [ASTRONAUT, str(ASTRONAUT), f"{site.url}/dist/samples/astronaut.png", pixels, opaque]
    for result in await faces.predict_batch([*sources, np.asfortranarray(pixels), pixels.repeat(2, axis=1)[:, ::2]]):
        goldens.check_astronaut_face(result.to_dict())
    for file, plain in [*pictures.forms().values(), (pixels[..., 1], pixels[..., [1, 1, 1]])]:
        opened = [Image.open(BytesIO(file))] if isinstance(file, bytes) else []
        expected, *results = (
            result.to_dict()["objects"] for result in await faces.predict_batch([plain, file, *opened])
        )
        for objects in results:
            goldens.check_same_objects(objects, expected)


@pytest.mark.parametrize("shape", ["Landscape", "Portrait"])
async def test_exif_orientations(data, shape):
    """Each shows its own number, and is otherwise the same."""
    opened = [await open_picture(data / f"eval/exif/{shape}_{number}.jpg") for number in range(9)]
    views = [picture.resample((0, 0, *picture.size), (60, 60), "bilinear").astype(int) for picture in opened]
    assert len({picture.size for picture in opened}) == 1
    assert max(np.abs(view - views[1]).mean() for view in views) < 2


async def test_a_huge_photo_needs_no_float_copy_and_a_larger_one_is_refused(faces):
    photo, scale = pictures.huge()
    segmenter = await tasklib.load("image-segmentation", "Selfie", mask_size="input")
    tracemalloc.start()
    goldens.check_astronaut_face((await faces.predict(photo)).to_dict(), scale=scale)
    assert tracemalloc.get_traced_memory()[1] < 7000 * 7000
    tracemalloc.stop()
    mask = (await segmenter.predict(photo)).mask
    assert (mask.shape, mask[1800, 3100], mask[800, 400]) == ((7000, 7000), 1, 0)
    with pytest.raises(tasklib.InputError, match="10000x10000, and must have 1 to 80,000,000 pixels"):
        await faces.predict(pictures.excessive())


async def test_a_cut_off_file_is_named(faces, tmp_path):
    (path := tmp_path / "half.png").write_bytes(ASTRONAUT.read_bytes()[:99_000])
    with pytest.raises(tasklib.InputError, match="half.png: The picture cannot be decoded"):
        await faces.predict(path)


async def test_masks_and_confidences_at_the_inputs_size(publishers):
    model = await tasklib.load("image-segmentation", "Selfie", confidence=True)
    photo = Image.open(ASTRONAUT).resize((700, 450))
    small, large = await model.predict(photo), await model.predict(photo, mask_size="input", confidence=["person"])
    enlarged = Image.fromarray(small.confidence["person"]).resize(photo.size, Image.Resampling.BILINEAR)
    assert np.abs(large.confidence["person"] - enlarged).max() < 1e-4
    assert np.mean(large.mask == (np.asarray(enlarged) > 0.5)) > 0.9999
    assert np.allclose(small.confidence["person"] + small.confidence["background"], 1)
    assert (list(large.confidence), large.segmentation_map.shape) == (["person"], (450, 700, 4))


async def test_drawing_and_notebooks(tmp_path):
    box = tasklib.BoundingBox(40, 60, 100, 80)
    result = tasklib.DetectionResult([tasklib.DetectedObject("<b>猫</b>", 0.9, box)])
    drawing = await tasklib.draw(result, np.zeros((200, 300), np.uint8))
    drawing.save(tmp_path / "a.png")
    saved = np.asarray(Image.open(tmp_path / "a.png"))
    assert np.array_equal(saved, drawing.pixels)
    assert [saved[y, x, :3].any() for x, y in [(40, 100), (90, 140), (90, 100), (200, 180)]] == [1, 1, 0, 0]
    assert "&lt;b&gt;猫&lt;/b&gt;, 100x80 at (40, 60)" in result._repr_html_()
    with pytest.raises(tasklib.InputError, match="takes a picture's result"):
        await tasklib.draw(ASTRONAUT, result)
