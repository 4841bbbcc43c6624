"""Real exports and common layouts on CPython, and super-resolution."""

import asyncio
import sys

import numpy as np
import pytest
from PIL import Image

import tasklib
from tests.support import goldens, own_models, references
from tests.support.own_models import LUMA_MODEL, TEACHABLE
from tests.support.pictures import psnr
from tests.support.tiny_tflite import tflite
from tools.harness.downloads import DIST


@pytest.mark.parametrize("form", ["folder", "file", "folder url", "file url"])
async def test_teachable_machine(data, site, form):
    folder = f"{site.url}/data/{TEACHABLE}" if "url" in form else data / TEACHABLE
    model = await tasklib.load("image-classification", folder if "folder" in form else f"{folder}/model_unquant.tflite")
    for photo in (data / "images/cats_and_dogs.jpg", DIST / "samples/coffee.png"):
        scores = {found.class_name: found.score for found in (await model.predict(photo)).classes}
        assert scores == pytest.approx(own_models.teachable_scores(photo), abs=goldens.IMAGE_SCORE)


@pytest.mark.parametrize("file", ["onnx/yolox/yolox_nano.onnx", "tflite/yolox/yolox_nano_float16_quantize.tflite"])
async def test_yolox(data, file):
    with pytest.raises(tasklib.ModelError, match="Pass `labels` to load"):
        await tasklib.load("object-detection", data / file)
    model = await tasklib.load("object-detection", data / file, labels=data / "onnx/yolox/coco_classes.txt")
    photo = data / "images/cats_and_dogs.jpg"
    goldens.check_same_objects((await model.predict(photo)).to_dict()["objects"], references.yolox(photo))


@pytest.mark.parametrize("name", own_models.detectors())
async def test_detector_layouts(name):
    file, options = own_models.detectors()[name]
    model = await tasklib.load("object-detection", file, **options)
    objects = (await model.predict(own_models.WIDE)).to_dict()["objects"]
    assert objects == [
        found | {key: pytest.approx(found[key], abs=1e-4) for key in ("score", "boundingBox")} | {"classIndex": index}
        for index, found in enumerate(own_models.IN_WIDE)
    ]
    assert len((await model.predict(own_models.WIDE, iou_threshold=0.95)).objects) == 2 + ("yolo" in name)


@pytest.fixture(params=["onnx", "remote"])
async def luma(request, data):
    served = request.param == "remote"
    return await tasklib.load(
        "super-resolution", f"{request.getfixturevalue('kserve')}/super_resolution" if served else data / LUMA_MODEL
    )


async def test_the_published_pair(luma):
    given, expected = own_models.published_pair()
    assert psnr((await luma.predict(given)).data, expected) >= 40


async def test_fixed_tiles_beat_bicubic_and_leave_no_seam(luma, data):
    photo = Image.open(data / "images/cats_and_dogs.jpg").crop((0, 0, 1200, 600))
    small, reports = photo.resize((400, 200), Image.Resampling.BICUBIC), []
    result = await luma.predict(small, on_progress=reports.append)
    bicubic = psnr(small.resize(photo.size, Image.Resampling.BICUBIC), photo)
    assert psnr((await luma.predict(small, refine=True)).data, photo) > bicubic
    assert [(report.loaded, report.total) for report in reports] == [(1, 2), (2, 2)]
    across_the_seam = await luma.predict(small.crop((96, 0, 320, 200)))
    assert psnr(result.data[:, 3 * 112 : 3 * 304], across_the_seam.data[:, 3 * 16 : 3 * 208]) >= 45


@pytest.mark.parametrize("size", [(37, 101), (1, 1), (64, 48), (200, 7)])
async def test_any_size_with_its_alpha(tiny, size):
    model = await tasklib.load("super-resolution", (tiny / "doubler.tflite").read_bytes(), mean=0, std=255)
    pixels = np.random.default_rng(0).integers(0, 256, (*size[::-1], 4), np.uint8)
    pixels[..., 3] = np.linspace(20, 220, size[0])
    result = await model.predict(pixels)
    assert result.width == 2 * size[0]
    assert result.height == 2 * size[1]
    assert np.array_equal(result.data[..., :3], pixels[..., :3].repeat(2, 0).repeat(2, 1))
    alpha = Image.fromarray(pixels[..., 3]).resize((result.width, result.height), Image.Resampling.BICUBIC)
    assert np.abs(result.data[..., 3] - np.asarray(alpha, int)).max() <= 1


async def test_enlarging_can_be_cancelled_between_tiles(tiny):
    model, reports = await tasklib.load("super-resolution", tiny / "doubler.tflite", mean=0, std=255), []
    picture = np.zeros((500, 500), np.uint8)
    work = asyncio.create_task(model.predict(picture, on_progress=lambda at: (reports.append(at), work.cancel())))
    with pytest.raises(asyncio.CancelledError):
        await work
    assert len(reports) == 1
    assert (await model.predict(picture[:5, :5])).width == 10


async def test_esrgan_names_the_runtimes_that_serve_here():
    with pytest.raises(tasklib.BackendError, match="On CPython, use TFLite, ONNX or Remote"):
        await tasklib.load("super-resolution")


@pytest.mark.parametrize("options", [{}, {"mean": 0, "std": 1}, {"mean": 0, "std": 255}])
@pytest.mark.parametrize("channels", [1, 3])
async def test_an_enlarger_that_is_quantised_to_fractions(channels, options):
    tensors = [("x", "UINT8", (1, 8, 8, channels), None), ("y", "UINT8", (1, 16, 16, channels), None)]
    tensors.append(("to", "INT32", (2,), [16, 16]))
    file = tflite(
        tensors, [("RESIZE_NEAREST_NEIGHBOR", ["x", "to"], ["y"])], ["x"], ["y"], {"x": 1 / 255, "y": 1 / 255}
    )
    model = await tasklib.load("super-resolution", file, **options)
    result = await model.predict(np.full((8, 8, 3), (200, 120, 40), np.uint8))
    assert np.abs(result.data.astype(int) - (200, 120, 40, 255)).max() <= 1


@pytest.mark.parametrize("name", ["mobilenet.tflite", "MobileNet.TFLite", "efficientnet"])
async def test_a_file_goes_before_a_built_in_model_of_its_name(data, tmp_path, monkeypatch, publishers, name):
    monkeypatch.chdir(tmp_path)
    is_folder = "." not in name
    (tmp_path / name).symlink_to(data / (TEACHABLE if is_folder else "models/automl_labeler_model.tflite"))
    assert len((await tasklib.load("image-classification", name)).labels) <= 5
    assert publishers.requests == []


async def test_a_built_in_model_keeps_its_names(tmp_path, monkeypatch, publishers):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "blazeface").mkdir()  # It holds no model.
    for name in ("blazeface", "BlazeFace.TFLite", "objectdetection.blazeface.tflite"):
        assert (await tasklib.load("object-detection", name)).labels == ("face",)


@pytest.mark.parametrize("name", ["BlazeFce", "blazeface.tflite"])
async def test_a_missing_file_is_not_replaced_and_gets_a_suggestion(publishers, name):
    with pytest.raises(tasklib.DownloadError, match=f"{name}: No such file.* Did you mean `BlazeFace`"):
        await tasklib.load("object-detection", name)


async def test_messages_say_nothing_of_our_insides(tiny):
    cut_off = (tiny / "arithmetic.tflite").read_bytes()[:40]
    for file, message in [
        (cut_off, "the given bytes: the TFLite model is damaged or cut off. Get the file again."),
        (b"%PDF-1.4 and so on", "the given bytes: this is not a model that tasklib reads, but a PDF document. Pass"),
        (b"\xfe\xed", "the given bytes: this is not a model in a known format. Pass"),
    ]:
        with pytest.raises(tasklib.ModelError, match=f"^{message}"):
            await tasklib.open_session(file)


@pytest.mark.parametrize(("ending", "package"), [("onnx", "onnxruntime"), ("tflite", "ai-edge-litert")])
async def test_a_missing_engine_is_named_by_its_own_package(tiny, monkeypatch, ending, package):
    for module in ("onnxruntime", "ai_edge_litert"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(tasklib.BackendError, match=f"pip install {package}$"):
        await tasklib.open_session(tiny / f"arithmetic.{ending}")
