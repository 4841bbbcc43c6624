"""Whether a model gives logits or probabilities is decided once, and never from the input at hand."""

import json

import numpy as np
import pytest

import tasklib
from tasklib import ModelError
from tests.support import tiny_models
from tests.support.stand_ins import red_classifier
from tests.support.tiny_models import save_as_ort

PIXELS = {"mean": 0, "std": 255}
DARK_RED = np.full((4, 4, 3), (26, 0, 0), np.uint8)
LOGIT = 2 * 26 / 255
DOG = 1 / (1 + np.exp(-LOGIT))


async def dog(model, **options):
    loaded = await tasklib.load("image-classification", model, labels=["cat", "dog"], **PIXELS, **options)
    return (await loaded.predict(DARK_RED, allowlist=["dog"])).classes[0].score


@pytest.mark.parametrize("ending", ["Identity", "Sigmoid", "Abs"])
@pytest.mark.parametrize("kind", ["onnx", "ort"])
async def test_a_small_logit_does_not_pass_for_a_probability(tmp_path, ending, kind):
    """Abs tells nothing, so that model is tried on made-up pictures."""
    (tmp_path / "a.onnx").write_bytes(red_classifier(ending))
    save_as_ort(tmp_path / "a.onnx", tmp_path / "a.ort")
    assert await dog(tmp_path / f"a.{kind}") == pytest.approx(DOG, abs=1e-4)


async def test_nor_on_a_server(kserve):
    assert await dog(f"{kserve}/one_logit") == pytest.approx(DOG, abs=1e-4)


async def test_what_cannot_be_known_is_asked_for():
    with pytest.raises(ModelError, match="logits or probabilities. Pass `activation`"):
        await dog(red_classifier("Abs", weight=1))
    assert await dog(red_classifier("Abs", weight=1), activation="none") == pytest.approx(26 / 255)


MATTE = "g (float[1, 3, 8, 8] x) => (float[1, 1, 8, 8] y) <int64[1] red = {0}> { y = Gather <axis = 1> (x, red) }"


async def test_a_config_adds_no_sigmoid_to_a_matte(tmp_path):
    (tmp_path / "model.onnx").write_bytes(tiny_models.from_text(MATTE))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "modnet"}))
    model = await tasklib.load("image-segmentation", tmp_path, labels=["background", "person"], **PIXELS)
    result = await model.predict(DARK_RED, confidence=["person"])
    assert result.mask.max() == 0
    assert result.confidence["person"].max() == pytest.approx(26 / 255)


async def test_nor_to_a_multi_label_model_that_has_its_own(tmp_path):
    (tmp_path / "model.onnx").write_bytes(red_classifier("Sigmoid"))
    (tmp_path / "config.json").write_text(json.dumps({"problem_type": "multi_label_classification"}))
    assert await dog(tmp_path) == pytest.approx(DOG, abs=1e-4)


@pytest.mark.parametrize(
    ("task", "shape", "options"),
    [
        ("image-classification", (1, 2), {"labels": ["a", "b"], "activation": "none"}),
        ("image-classification", (1, 2), {"labels": ["a", "b"], "activation": "softmax"}),
        ("image-segmentation", (1, 4, 4, 2), {"labels": ["a", "b"], "activation": "softmax"}),
        ("image-segmentation", (1, 4, 4, 1), {"labels": ["a", "b"], "activation": "none"}),
        ("super-resolution", (1, 8, 8, 3), {}),
    ],
)
async def test_nan_is_an_error(task, shape, options):
    values = np.zeros(shape)
    values.flat[-1] = np.nan
    file = tiny_models.constant(tiny_models.onnx, "Identity", (1, 4, 4, 3), y=values)
    model = await tasklib.load(task, file, **PIXELS, **options)
    with pytest.raises(ModelError, match="it gave NaN"):
        await model.predict(DARK_RED)
