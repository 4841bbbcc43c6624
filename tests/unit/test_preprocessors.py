"""preprocessor_config.json as the hub's older and other writers have it, and inputs of unusual shapes."""

import json

import numpy as np
import pytest

import tasklib
from tasklib import ModelError
from tasklib.core.recipe import Recipe
from tasklib.formats.hub_preprocessor import read_preprocessor
from tests.support.fake_engine import FakeEngine, model_on, signature

PICTURE = np.full((300, 451, 3), 255, np.uint8)
MODNET = {
    "do_normalize": True,
    "do_pad": False,
    "do_rescale": True,
    "do_resize": True,
    "feature_extractor_type": "ImageFeatureExtractor",
    "image_mean": [0.5, 0.5, 0.5],
    "image_std": [0.5, 0.5, 0.5],
    "resample": 2,
    "size": {"shortest_edge": 512},
    "size_divisibility": 32,
}


def recipe_of(settings, model_type="other"):
    return read_preprocessor(json.dumps(settings).encode(), model_type)


def classifier(inputs):
    return FakeEngine(signature(inputs, {"logits": (1, 2)}), lambda *_: [[[0, 2]]])


async def test_a_matte_with_no_labels_gets_a_size_that_its_network_can_halve():
    engine = FakeEngine(
        signature({"input": (-1, 3, -1, -1)}, {"output": (-1, 1, -1, -1)}), lambda x: [(x[:, :1] + 1) / 2]
    )
    model = await model_on(engine, "image-segmentation", recipe_of(MODNET))
    picture = PICTURE.copy()
    picture[:, :200] = 0
    result = await model.predict(picture, mask_size="input")
    assert engine.calls[-1][0].shape == (1, 3, 512, 768)
    assert result.labels == ["background", "foreground"]
    assert np.array_equal(result.mask, picture[..., 0] > 0)
    await model.predict(np.zeros((1, 5000, 3), np.uint8))
    assert engine.calls[-1][0].shape == (1, 3, 32, 2048)


@pytest.mark.parametrize(
    ("model_type", "settings", "expected"),
    [
        ("vit", {"size": 224}, {"resize": "stretch", "size": (224, 224), "smoothing": "bilinear"}),
        (
            "deit",
            {"size": 256, "crop_size": 224},
            {"resize": "stretch", "crop_fraction": 0.875, "smoothing": "bicubic"},
        ),
        ("mobilevit", {"size": 288, "crop_size": 256, "do_flip_channels": True}, {"resize": "crop", "channels": "bgr"}),
        ("detr", {"size": 800, "max_size": 1333}, {"resize": "short-side", "size": (800, 1333)}),
        ("other", {"size": {"longest_edge": 640}, "do_pad": True, "pad_size": 640}, {"padded_size": (640, 640)}),
    ],
)
def test_an_older_file_gets_its_classs_defaults(model_type, settings, expected):
    picture = recipe_of(settings, model_type).picture
    assert {name: getattr(picture, name) for name in [*expected, "unapplied"]} == expected | {"unapplied": None}


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"keep_aspect_ratio": True}, "keep_aspect_ratio true"),
        ({"do_pad": True}, "do_pad true"),
        ({"do_resize": False}, "do_resize false"),
        ({"resample": 5}, "resample 5"),
        ({"do_thumbnail": True, "do_align_long_axis": False}, "do_thumbnail true, which"),
        ({"do_center_crop": True, "crop_size": 600}, r"crop_size \[600, 600\]"),
        ({"size": {"min_pixels": 9}}, "size .*min_pixels"),
        ({"image_mean": None}, "do_normalize true"),
    ],
)
async def test_a_setting_that_is_not_applied_is_refused_by_name(settings, named):
    with pytest.raises(ModelError, match=f"preprocessor_config.json sets {named}"):
        await model_on(classifier({"x": (1, 3, -1, -1)}), "image-classification", recipe_of(MODNET | settings))


async def test_padding_is_zeros_and_the_mask_marks_it():
    engine = classifier({"pixel_values": (-1, -1, -1, -1), "pixel_mask": (-1, 64, 64)})
    settings = MODNET | {
        "size": {"max_height": 64, "max_width": 99},
        "size_divisibility": 1,
        "do_pad": True,
        "pad_size": 128,
    }
    await (await model_on(engine, "image-classification", recipe_of(settings), labels=("a", "b"))).predict(PICTURE)
    values, mask = engine.calls[-1]
    assert values.shape == (1, 3, 128, 128)
    assert values.sum() == pytest.approx(3 * 64 * 96)
    assert values[0, :, :64, :96].min() == 1
    assert mask.shape == (1, 64, 64)
    assert mask.sum() == 32 * 48
    assert mask[0, :32, :48].min() == 1


@pytest.mark.parametrize(
    ("declared", "size", "fed"),
    [
        ((1, 784), None, (1, 784)),
        ((-1, 28, 28), None, (1, 28, 28)),
        ((-1, 64), (8, 8), (1, 64)),
        ((1, 20, 30), (30, 20), (1, 20, 30)),
        ((1, -1, -1, -1), (30, 20), (1, 3, 20, 30)),
        ((-1, -1, 20, 30), None, (1, 3, 20, 30)),
        ((-1, 20, 30, -1), None, (1, 20, 30, 3)),
    ],
)
async def test_an_inputs_shape(declared, size, fed):
    engine, sized = classifier({"x": declared}), {"size": size} if size else {}
    model = await model_on(engine, "image-classification", labels=("a", "b"), mean=(0,), std=(255,), **sized)
    picture = np.zeros((40, 60, 3), np.uint8)
    picture[:20] = 255
    assert (await model.predict(picture)).classes[0].class_name == "b"
    [tensor] = engine.calls[-1]
    assert tensor.shape == fed
    assert tensor.flat[0] == pytest.approx(1, abs=0.01)
    assert tensor.flat[-1] == pytest.approx(0, abs=0.01)
    assert tensor.mean() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("declared", [(1, 256), (1, 80, 3000), (784,)])
async def test_another_row_of_numbers_is_no_picture(declared):
    with pytest.raises(ModelError, match="needs one picture"):
        await model_on(classifier({"x": declared}), "image-classification")


async def test_an_enlarger_with_a_free_channel_axis():
    engine = FakeEngine(
        signature({"x": (1, -1, -1, -1)}, {"y": (1, 3, -1, -1)}), lambda x: [x.repeat(4, 2).repeat(4, 3)]
    )
    picture = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)
    result = await (await model_on(engine, "super-resolution", mean=(0,), std=(255,))).predict(picture)
    assert np.array_equal(result.data[..., :3], picture.repeat(4, 0).repeat(4, 1))


def test_the_error_for_a_missing_scaling_offers_no_number_to_guess_with():
    with pytest.raises(tasklib.ModelError, match="from the code that trained") as raised:
        Recipe().require("mean", "std")
    assert "127" not in str(raised.value)
