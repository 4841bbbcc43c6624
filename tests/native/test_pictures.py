"""People's own pictures on CPython, and drawing on them."""

import asyncio
import tracemalloc
import weakref
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import tasklib
from tests.contracts.host import resampled, rgba_of
from tests.support import goldens, pictures
from tests.support.pictures import ASTRONAUT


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
    paths = [data / f"eval/exif/{shape}_{number}.jpg" for number in range(9)]
    views = [(await resampled(path, (60, 60), smoothing="bilinear")).astype(int) for path in paths]
    assert len({(await rgba_of(path)).shape for path in paths}) == 1
    assert max(np.abs(view - views[1]).mean() for view in views) < 2


async def test_a_huge_photo_needs_no_float_copy_and_a_larger_one_is_refused(faces):
    photo, scale = pictures.huge()
    segmenter = await tasklib.load("image-segmentation", "Selfie", mask_size="input")
    tracemalloc.start()
    goldens.check_astronaut_face((await faces.predict(photo)).to_dict(), scale=scale)
    assert tracemalloc.get_traced_memory()[1] < 7000 * 7000
    tracemalloc.stop()
    mask = (await segmenter.predict(photo)).mask
    assert mask.shape == (7000, 7000)
    assert mask[1800, 3100] == 1
    assert mask[800, 400] == 0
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
    assert list(large.confidence) == ["person"]
    assert large.segmentation_map.shape == (450, 700, 4)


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


async def test_one_lazy_image_in_many_calls_at_once(faces, tmp_path):
    Image.open(ASTRONAUT).resize((2048, 2048)).save(path := tmp_path / "large.png", compress_level=1)
    expected = await faces.predict(path)
    for _ in range(5):
        image = Image.open(path)
        assert await asyncio.gather(*(faces.predict(image) for _ in range(4))) == [expected] * 4


async def test_a_crowd_of_photos_is_not_decoded_all_at_once(faces, monkeypatch):
    alive, counts, real = weakref.WeakValueDictionary(), [], Image.open

    def counting(file):
        image = real(file)
        alive[id(image)] = image
        counts.append(len(alive))
        return image

    monkeypatch.setattr(Image, "open", counting)
    await asyncio.gather(*(faces.predict(ASTRONAUT) for _ in range(40)))
    assert len(counts) == 40
    assert max(counts) <= 8


@pytest.mark.parametrize(
    ("kind", "dtype", "white"),
    [("PPM", np.int32, 65535), ("TIFF", np.uint16, 65535), ("TIFF", np.float32, 1), ("TIFF", np.int32, 255)],
)
async def test_grey_levels_of_more_than_eight_bits(kind, dtype, white):
    levels = np.arange(256).reshape(16, 16)
    pixels = await rgba_of(pictures.saved(Image.fromarray((levels * white / 255).astype(dtype)), kind))
    assert np.array_equal(pixels[..., 0], levels)


@pytest.mark.parametrize("levels", [np.int32([[0, 2**31 - 1]]), np.float32([[0, 7.5]]), np.float32([[-1, 1]])])
async def test_levels_of_an_unknown_range_are_refused(levels):
    with pytest.raises(tasklib.InputError, match="full range is not known"):
        await rgba_of(pictures.saved(Image.fromarray(levels), "TIFF"))


async def test_one_array_is_not_a_batch_of_its_rows(faces):
    pixels = np.asarray(Image.open(ASTRONAUT))
    with pytest.raises(tasklib.InputError, match=r"\[512,512,3\] is one picture"):
        await faces.predict_batch(pixels)
    with pytest.raises(tasklib.InputError, match="is one picture"):
        await anext(faces.stream(pixels))
    assert [
        len(await faces.predict_batch(stack)) for stack in (np.stack([pixels] * 2), np.stack([pixels[..., 0]] * 2))
    ] == [2, 2]
