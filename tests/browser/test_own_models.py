"""Real exports and common layouts in a browser, and super-resolution."""

import json

import numpy as np
import pytest
from PIL import Image

import tasklib
from tests.support import goldens, own_models, references, stand_ins, tiny_models
from tests.support.own_models import BASKET, MODEL_MAKER, TEACHABLE
from tests.support.pages import SCRIPT_TAG
from tests.support.pictures import psnr, rgba, saved
from tests.support.scripts import Scripts
from tools.harness.downloads import DIST, npm_package

scripts = Scripts(__file__)

PHOTOS = ["/data/images/cats_and_dogs.jpg", "/dist/samples/coffee.png", "/dist/samples/astronaut.png"]


def scores(classes):
    return {found["className"]: found.get("score", found.get("probability")) for found in classes}


def test_teachable_machine_agrees_with_its_own_library(browser, site, data):
    site.routes["/tf.js"] = npm_package("@tensorflow/tfjs@1.3.1") / "dist/tf.min.js"
    site.routes["/tm.js"] = npm_package("@teachablemachine/image@0.8.5") / "dist/teachablemachine-image.min.js"
    site.routes["/tm.html"] = SCRIPT_TAG + b'<script src="/tf.js"></script><script src="/tm.js"></script>'
    pairs, lite = browser.open(f"{site.url}/tm.html").run(
        scripts.besideTeachableMachine,
        photos=PHOTOS,
        other=f"/data/{TEACHABLE}",
    )
    for theirs, ours in pairs:
        assert scores(ours) == pytest.approx(scores(theirs), abs=goldens.IMAGE_SCORE)
    expected = own_models.teachable_scores(data / "images/cats_and_dogs.jpg")
    assert scores(lite["classes"]) == pytest.approx(expected, abs=goldens.IMAGE_SCORE)


async def test_model_maker_agrees_with_mediapipe_on_both_hosts(warm, data):
    theirs, ours = (
        warm.run(
            scripts.predict,
            task="object-detection",
            model=f"/data/{MODEL_MAKER}",
            picture=f"/data/{BASKET}",
            options={"runtime": runtime},
        )
        for runtime in ("MediaPipe", "TFLite")
    )
    native = await (await tasklib.load("object-detection", data / MODEL_MAKER)).predict(data / BASKET)
    for result in (ours, native.to_dict()):
        goldens.check_same_objects(result["objects"], theirs["objects"])


@pytest.mark.core
def test_detector_layouts(warm, site):
    site.routes["/wide.png"] = saved(Image.fromarray(own_models.WIDE), "PNG")
    for name, (file, options) in own_models.detectors().items():
        site.routes[f"/{name}"] = file
        result = warm.run(
            scripts.predict, task="object-detection", model=f"/{name}", options=options, picture="/wide.png"
        )
        goldens.check_same_objects(result["objects"], own_models.IN_WIDE)


def test_soft_edges_at_the_inputs_size(warm):
    options = {"maskSize": "input", "confidence": ["person"]}
    result = warm.run(scripts.predict, task="image-segmentation", model="Selfie", options=options, picture=PHOTOS[2])
    goldens.check_astronaut_mask(result)
    assert result["width"] == 512
    assert result["height"] == 512
    assert np.array_equal(np.greater(result["confidence"]["person"], 0.5), result["mask"])


@pytest.mark.parametrize("scale", [2, 3, 4, 8])
def test_esrgan_beats_bicubic(warm, site, scale):
    photo = Image.open(DIST / "samples/astronaut.png").crop((100, 0, 388, 288))
    small = photo.resize((288 // scale,) * 2, Image.Resampling.BICUBIC)
    site.routes["/small.png"] = saved(small, "PNG")
    result = warm.run(
        scripts.predict, task="super-resolution", model=None, options={"scale": scale}, picture="/small.png"
    )
    assert psnr(rgba(result), photo) > psnr(small.resize(photo.size, Image.Resampling.BICUBIC), photo)


@pytest.mark.core
def test_esrgan_in_tiles_with_alpha_progress_and_abort(warm, site):
    picture = Image.open(DIST / "samples/chelsea.png").crop((150, 80, 187, 181)).convert("RGBA")
    picture.paste((0, 0, 0, 0), (0, 0, 37, 9))
    site.routes["/odd.png"] = saved(picture, "PNG")
    whole, tiled, reports, aborted, begun = warm.run(scripts.enlargeInTiles)
    assert rgba(whole).shape == (303, 111, 4)
    assert psnr(rgba(whole), rgba(tiled)) >= 45
    assert rgba(tiled)[:20, :, 3].max() == 0
    assert rgba(tiled)[35:, :, 3].min() == 255
    assert reports == ["1/3", "2/3", "3/3"]
    assert aborted[:10] == "AbortError"
    assert begun == 1


def test_a_tflite_enlarger(warm, tiny):
    options = {"mean": 0, "std": 255}
    result = warm.run(
        scripts.predict,
        task="super-resolution",
        model="/tiny/doubler.tflite",
        options=options,
        picture="/dist/samples/chelsea.png",
    )
    pixels = np.asarray(Image.open(DIST / "samples/chelsea.png"))
    assert np.array_equal(rgba(result)[..., :3], pixels.repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize("folder", ["one_logit", "one_probability"])
def test_a_small_tfjs_logit_does_not_pass_for_a_probability(warm, site, tiny, folder):
    site.routes["/red.png"] = saved(Image.new("RGB", (9, 9), (26, 0, 0)), "PNG")
    options = {"labels": ["cat", "dog"], "mean": 0, "std": 255}
    result = warm.run(
        scripts.predict, task="image-classification", model=f"/tiny/{folder}/", options=options, picture="/red.png"
    )
    assert scores(result["classes"])["dog"] == pytest.approx(1 / (1 + np.exp(-2 * 26 / 255)), abs=1e-3)


def test_a_tfjs_detector_that_declares_no_shapes(warm, site):
    outputs = {"a": [[[0.1, 0.5, 0.3, 0.9]]], "b": [[0.8]], "c": [[2]], "d": [1]}
    files = tiny_models.constant(tiny_models.tfjs, "Identity", (1, 64, 64, 3), **outputs)
    description = json.loads(files["model.json"])
    description["signature"]["outputs"] = {name: {"name": name} for name in outputs}
    site.routes |= {"/yolo/model.json": json.dumps(description).encode(), "/yolo/weights.bin": files["weights.bin"]}
    site.routes["/black.png"] = saved(Image.new("RGB", (100, 100)), "PNG")
    options = {"labels": ["person", "bicycle", "car"], "mean": 0, "std": 255}
    result = warm.run(
        scripts.predict, task="object-detection", model="/yolo/model.json", options=options, picture="/black.png"
    )
    goldens.check_same_objects(result["objects"], [references.found("car", 0.8, (10, 50, 20, 40))])


def test_a_name_that_is_a_files_is_not_a_built_in_models(warm, site, data):
    site.routes["/mobilenet.tflite"] = data / "models/automl_labeler_model.tflite"
    count, built_in, misspelt, named = warm.run(scripts.loadByFileName)
    assert count == 5
    assert built_in == ["face"]
    assert "Did you mean `BlazeFace`" in misspelt
    assert named.startswith("ModelError: thesis.pdf: this is not a model")


@pytest.mark.parametrize("backend", ["wasm", "webgpu"])
@pytest.mark.parametrize(("place", "location"), [("initializer", "sub/my #1.data"), ("constant", "model.onnx.data")])
def test_onnx_external_data(warm, site, tmp_path, backend, place, location):
    site.routes[f"/{place}/"] = stand_ins.save_with_external_data(tmp_path / "model.onnx", place, location).parent
    logit = warm.run(
        scripts.openWithExternalData,
        place=place,
        backend=backend,
    )
    assert logit == [6]
