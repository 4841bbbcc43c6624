"""The results that the TFLite Task Library publishes, and our tolerances around them."""

import json
from io import BytesIO
from unittest.mock import ANY

import numpy as np
import pytest
from PIL import Image

from tools.harness.loopback import DATA

IMAGE_SCORE, TEXT_SCORE, BOX_IOU, MASK_AGREEMENT = 0.06, 1e-4, 0.85, 0.99

MOBILENET = "models/mobilenet_v1_0.25_224_1_metadata_1.tflite"
SSD = "models/coco_ssd_mobilenet_v1_1.0_quant_2018_06_29.tflite"
DEEPLAB = "models/deeplabv3.tflite"
REVIEWS = "models/test_model_nl_classifier_with_regex_tokenizer.tflite"
OTHER_REVIEWS = "models/test_model_nl_classifier_with_associated_label_builtin_ops.tflite"

ALL = json.loads((DATA / "goldens.json").read_text())["goldens"] if DATA.is_dir() else []
_UPRIGHT = {7: Image.Transpose.TRANSVERSE}


def cases(*, whole_model):
    chosen = [case for case in ALL if case.get("postprocess_only", False) != whole_model]
    absent = pytest.param(None, marks=pytest.mark.skip(reason="needs ../shared/data/goldens.json"))
    return [pytest.param(case, id=f"{case['source']['test']}-{i}") for i, case in enumerate(chosen)] or [absent]


def first_case(model):
    return next(case for case in ALL if model.endswith(case["model"]) and "postprocess_only" not in case)


def task_of(case):
    return {"text_classification": "nl-classification"}.get(case["task"], case["task"].replace("_", "-"))


def options_of(case):
    return {name: value for name, value in case["options"].items() if name != "output_type"}


def load_options_of(case):
    """The Task Library keeps a text's capitals, although the vocabulary has none."""
    return {"lowercase": False} if "text" in case["input"] else {}


def picture_of(case):
    """The file's bytes. The publisher passes an orientation beside the pixels; we put it where cameras do."""
    path = DATA / "images" / case["input"]["image"]
    orientation = case["input"].get("exif_orientation", 1)
    data = path.read_bytes()
    if orientation == 1:
        return data
    assert data.startswith(b"\xff\xd8"), "Only a JPEG can take an orientation in this way."
    exif = Image.Exif()
    exif[0x0112] = orientation
    segment = exif.tobytes()
    return data[:2] + b"\xff\xe1" + (len(segment) + 2).to_bytes(2, "big") + segment + data[2:]


def with_orientation(image, orientation, kind="PNG"):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image.save(file := BytesIO(), kind, exif=exif, lossless=True, quality=95)
    return file.getvalue()


def check(case, result):
    """Compare a result, in JavaScript's spelling, with a case."""
    expected = case["expected"]
    if case["task"] == "image_segmentation":
        golden = Image.open(DATA / "images" / expected["mask"])
        if turn := _UPRIGHT.get(case["input"]["exif_orientation"]):
            golden = golden.transpose(turn)  # The publisher answers in the stored frame, and we upright.
        assert result["width"] == expected["width"]
        assert result["height"] == expected["height"]
        assert np.mean(np.asarray(golden).ravel() == np.multiply(result["mask"], 10)) >= MASK_AGREEMENT
        colours = {row["label"]: row["rgb"] for row in expected["colored_labels"]}
        assert result["labels"] == list(colours)
        assert result["legend"] == {name: dict(zip("rgb", rgb, strict=True)) for name, rgb in colours.items()}
        rgba = np.array([[*rgb, 255] for rgb in colours.values()])
        assert np.array_equal(result["segmentationMap"], rgba[result["mask"]].ravel())
    elif case["task"] == "object_detection":
        sides = {"originX": "x", "originY": "y", "width": "width", "height": "height"}
        boxes = [{ours: wanted["box"][theirs] for ours, theirs in sides.items()} for wanted in expected]
        check_same_objects(
            result["objects"],
            [
                {"className": wanted["label"], "score": wanted["score"], "boundingBox": box}
                for wanted, box in zip(expected, boxes, strict=True)
            ],
        )
    else:
        expected = sorted(expected, key=lambda wanted: -wanted["score"])
        tolerance = IMAGE_SCORE if "image" in case["input"] else TEXT_SCORE
        assert result["classes"] == [
            {
                "className": wanted["label"],
                "score": pytest.approx(wanted["score"], abs=tolerance),
                "classIndex": wanted.get("index", ANY),  # None is published for texts.
            }
            for wanted in expected
        ]


def check_same_objects(objects, expected):
    assert len(objects) == len(expected) > 0
    for wanted in expected:
        rivals = [found for found in objects if found["className"] == wanted["className"]]
        found = max(rivals, key=lambda found: iou(box_of(found), box_of(wanted)))
        assert iou(box_of(found), box_of(wanted)) >= BOX_IOU
        assert found["score"] == pytest.approx(wanted["score"], abs=IMAGE_SCORE)


def box_of(found):
    return [found["boundingBox"][key] for key in ("originX", "originY", "width", "height")]


def iou(a, b):
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)


def check_astronaut_face(result, shift=(0, 0), scale=1):
    """An independent decoder finds her face at 0.92, with its centre at (227, 130) and a side of 94."""
    [face] = result["objects"]
    assert face["className"] == "face"
    assert face["score"] == pytest.approx(0.92, abs=IMAGE_SCORE)
    expected = [(227 - 47) * scale + shift[0], (130 - 47) * scale + shift[1], 94 * scale, 94 * scale]
    assert iou(box_of(face), expected) >= BOX_IOU


def check_astronaut_mask(result):
    """Model-labelled points of the 512x512 photo: her face and suit, then the flag, the wall and the shuttle."""
    mask = np.reshape(result["mask"], (result["height"], result["width"]))
    points = [(227, 130), (200, 330), (120, 420), (30, 60), (330, 20), (450, 120)]
    found = [result["labels"][mask[y * len(mask) // 512, x * len(mask) // 512]] for x, y in points]
    assert found == ["person"] * 3 + ["background"] * 3
