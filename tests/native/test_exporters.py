"""What other people's exporters write, in tiny models: YOLO's layouts and metadata, and Azure Custom Vision."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np
import onnx
import pytest
from ai_edge_litert.interpreter import Interpreter
from PIL import Image

import tasklib
from tasklib import ModelError
from tests.support import goldens, stand_ins, tiny_models
from tests.support.tiny_tflite import tflite
from tools.harness.downloads import DIST

NAMES = str({0: "cat", 1: "dog"})
DETECT = {"task": "detect", "imgsz": "[64, 64]", "names": NAMES}
PICTURE = np.zeros((64, 64, 3), np.uint8)
DOG = [("dog", pytest.approx(0.9), pytest.approx([8, 16, 32, 32], abs=1e-3))]


def rows(count, *first):
    table = np.zeros((1, count, len(first)))
    table[0, 0] = first
    return table


def as_onnx(metadata, **outputs):
    model = onnx.load_from_string(tiny_models.constant(tiny_models.onnx, "Identity", (1, 3, 64, 64), **outputs))
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()


def as_tflite(name, text, **outputs):
    with ZipFile(file := BytesIO(tiny_models.constant(tflite, "ABS", (1, 64, 64, 3), **outputs)), "a") as archive:
        archive.writestr(name, text)
    return file.getvalue()


V5_ROW, V5_FRACTIONS = (24, 32, 32, 32, 0.9375, 0.1, 0.96), (0.375, 0.5, 0.5, 0.5, 0.9375, 0.1, 0.96)
LAYOUTS = {
    "v5": lambda: as_onnx({"stride": "32", "names": NAMES}, output0=rows(252, *V5_ROW)),
    "v5 with its heads": lambda: as_onnx({"names": "['cat', 'dog']"}, a=rows(252, *V5_ROW), b=np.ones((1, 3, 8, 8, 7))),
    "v5 -p6": lambda: as_onnx({"stride": "64", "names": NAMES}, output0=rows(255, *V5_ROW)),
    "v5 in TFLite": lambda: as_tflite("meta.txt", str({"stride": 32, "names": NAMES}), y=rows(252, *V5_FRACTIONS)),
    "v5 with suppression": lambda: as_tflite(
        "meta.txt", str({"names": NAMES}), a=[[[0.125, 0.25, 0.625, 0.75]]], b=[[0.9]], c=[[1]], d=[1]
    ),
    "v5 -seg": lambda: as_onnx({"names": NAMES}, a=rows(252, *V5_ROW, 5, 5), b=np.ones((1, 2, 16, 16))),
    "end to end": lambda: as_onnx(DETECT, output0=rows(300, 8, 16, 40, 48, 0.9, 1)),
    "end to end, a row for each cell": lambda: as_onnx(DETECT, output0=rows(84, 8, 16, 40, 48, 0.9, 1)),
    "end to end in fractions": lambda: as_tflite(
        "temp_meta.txt", str(DETECT), y=rows(9, 0.125, 0.25, 0.625, 0.75, 0.9, 1)
    ),
    "end to end -pose": lambda: as_onnx(
        DETECT | {"task": "pose", "kpt_shape": "[2, 2]"}, output0=rows(300, 8, 16, 40, 48, 0.9, 1, 9, 9, 9, 9)
    ),
    "-pose": lambda: as_onnx(
        DETECT | {"task": "pose", "kpt_shape": "[1, 3]"},
        output0=rows(84, 24, 32, 32, 32, 0, 0.9, 30, 30, 1).swapaxes(1, 2),
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_a_layout_needs_no_option(layout):
    model = await tasklib.load("object-detection", LAYOUTS[layout]())
    objects = (await model.predict(PICTURE, score_threshold=0.01)).to_dict()["objects"]
    assert [(it["className"], it["score"], goldens.box_of(it)) for it in objects] == DOG


async def test_a_mask_lies_where_its_pattern_does_in_a_letterboxed_picture():
    patterns = np.full((1, 2, 16, 16), -1.0)
    patterns[0, 1, :8, 4:] = 1  # Above the frame's middle, and right of 16.
    file = as_onnx(DETECT | {"task": "segment"}, a=rows(84, 24, 32, 32, 16, 0, 0.9, 0, 5).swapaxes(1, 2), b=patterns)
    [dog] = (await (await tasklib.load("instance-segmentation", file)).predict(np.zeros((128, 256), np.uint8))).objects
    assert list(vars(dog.bounding_box).values()) == pytest.approx([32, 32, 128, 64])
    expected = np.zeros((64, 128), np.uint8)
    expected[:32, 32:] = 1
    expected[24:32, 32:40] = dog.mask.data[24:32, 32:40]  # Interpolation rounds the corner.
    assert np.array_equal(dog.mask.data, expected)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"task": "obb"}, "it is a YOLO -obb model, whose boxes are turned. tasklib has no task"),
        ({"task": "depth"}, "it is an Ultralytics model for 'depth'"),
        ({"description": "Ultralytics rtdetr-l model"}, "it is Ultralytics' RT-DETR"),
        ({"names": "{0: 'cat', 1: 'do"}, "its Ultralytics metadata is damaged"),
        ({"task": "segment"}, "are not in the `box_format`"),
    ],
)
async def test_what_cannot_be_read_is_refused_by_name_and_not_for_its_labels(metadata, message):
    with pytest.raises(ModelError, match=message):
        await tasklib.load("object-detection", as_onnx(DETECT | metadata, output0=np.zeros((1, 300, 38))))


@pytest.mark.parametrize("form", ["", "model.tflite"])
async def test_custom_vision_as_microsofts_sample_feeds_it(data, form):
    folder = data / "exports/custom_vision"
    model, bare = await tasklib.load("image-classification", folder / form), Interpreter(str(folder / "model.tflite"))
    bare.allocate_tensors()
    for photo in (data / "images/burger.jpg", DIST / "samples/coffee.png", DIST / "samples/chelsea.png"):
        pixels = np.asarray(Image.open(photo).resize((227, 227)), np.float32)
        bare.set_tensor(bare.get_input_details()[0]["index"], pixels[np.newaxis, :, :, ::-1])
        bare.invoke()
        scores = bare.get_tensor(bare.get_output_details()[0]["index"])[0]
        expected = dict(zip((folder / "labels.txt").read_text().split(), scores.tolist(), strict=True))
        found = {found.class_name: found.score for found in (await model.predict(photo)).classes}
        assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("pixel_format", "pixel_range", "logit"),
    [("Bgr8", "NominalRange_0_255", 2), ("Rgb8", "Normalized_0_1", 2 * 51 / 255)],
)
async def test_custom_visions_onnx_says_how_it_is_fed(tmp_path, pixel_format, pixel_range, logit):
    model = onnx.load_from_string(stand_ins.red_classifier("Sigmoid"))
    model.producer_name = "CustomVision"
    onnx.helper.set_model_props(
        model, {"Image.BitmapPixelFormat": pixel_format, "Image.NominalPixelRange": pixel_range}
    )
    onnx.save(model, tmp_path / "model.onnx")
    (tmp_path / "labels.txt").write_text("no\nyes")
    loaded = await tasklib.load("image-classification", tmp_path / "model.onnx")
    best = (await loaded.predict(np.full((4, 4, 3), (51, 0, 1), np.uint8))).classes[0]
    assert best.class_name == "yes"
    assert best.score == pytest.approx(1 / (1 + np.exp(-logit)))
