"""Picture models as optimum-onnx exports them, beside `transformers` on both hosts. Their weights are random."""

import json
import shutil

import numpy as np
import pytest

import tasklib
from tests.support import goldens, references, stand_ins
from tests.support.pages import in_camel_case
from tests.support.pictures import psnr, rgba
from tools.harness.downloads import DIST
from tools.harness.exports import by_exporter

pytestmark = pytest.mark.heavy

PHOTO = DIST / "samples/chelsea.png"
LABELS = ["first", "second", "third"]
PROCESSORS = """
    beit bit convnext deit detr detr-padded efficientnet efficientnet-offset levit mobilenet mobilevit poolformer rt-detr
    segformer siglip yolos
"""


@pytest.fixture(scope="module")
def exported():
    return by_exporter("optimum_exports", PHOTO)


@pytest.fixture
def on_both_hosts(warm, site, exported):
    async def predict(task, name, photo=PHOTO, **options):
        site.routes |= {"/optimum/": exported[0], "/photo.png": photo}
        native = await (await tasklib.load(task, exported[0] / name, **options)).predict(photo)
        script = "return (await tasklib.load(task, `/optimum/${name}/`, options)).predict('/photo.png')"
        return native.to_dict(), warm.run(script, task=task, name=name, options=in_camel_case(options))

    return predict


@pytest.mark.parametrize("name", ["resnet", "vit", "beit", "mobilevit"])
async def test_a_classifier(on_both_hosts, exported, name):
    for result in await on_both_hosts("image-classification", name):
        scores = {found["className"]: found["score"] for found in result["classes"]}
        assert scores == pytest.approx(dict(zip(LABELS, exported[1][name], strict=True)), abs=0.01)


@pytest.mark.parametrize("name", ["detr", "padded-detr", "yolos", "rt-detr"])
async def test_a_detector(on_both_hosts, exported, name):
    theirs = exported[1][name]
    corners = np.clip(theirs["boxes"], 0, (451, 300) * 2)
    best = {}  # RT-DETR's processor can give one box several classes, and tasklib gives its best.
    for score, label, box in sorted(zip(theirs["scores"], theirs["labels"], corners.tolist(), strict=True)):
        best[tuple(box)] = references.found(LABELS[label], score, (*box[:2], box[2] - box[0], box[3] - box[1]))
    for result in await on_both_hosts("object-detection", name, score_threshold=0):
        assert len(result["objects"]) == 4
        for wanted in best.values():
            assert any(
                found["className"] == wanted["className"]
                and found["score"] == pytest.approx(wanted["score"], abs=0.02)
                and goldens.box_of(found) == pytest.approx(goldens.box_of(wanted), abs=4)
                for found in result["objects"]
            )


async def test_segformer(on_both_hosts, exported):
    for result in await on_both_hosts("image-segmentation", "segformer"):
        assert np.mean(np.ravel(exported[1]["segformer"]) == result["mask"]) >= 0.98


async def test_swin2sr_at_a_size_that_its_windows_do_not_divide(on_both_hosts, exported):
    folder, expected = exported
    for result in await on_both_hosts("super-resolution", "swin2sr", folder / "small.png"):
        assert np.abs(rgba(result)[..., :3] - np.array(expected["swin2sr"])).max() <= 1
    model = await tasklib.load("super-resolution", folder / "swin2sr")
    tiled = await model.predict(folder / "small.png", tile_size=37)
    assert psnr(tiled.data, np.array(expected["swin2sr"])) >= 35


@pytest.mark.parametrize("name", PROCESSORS.split())
async def test_a_preprocessors_settings_give_its_very_input(on_both_hosts, exported, name):
    folder = exported[0] / "processors" / name
    expected = np.load(folder / "expected.npy")
    (folder / "model.onnx").write_bytes(stand_ins.comparer(expected))
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(["distance", "rest"]))}))
    results = await on_both_hosts("image-classification", f"processors/{name}", activation="none")
    # A browser first halves a large picture, which costs up to one grey level. That is 0.025 of this photo's deviation.
    for result, most in zip(results, (0.005, 0.025), strict=True):
        assert {found["className"]: found["score"] for found in result["classes"]}["distance"] < most


async def test_a_model_for_another_task_is_refused_by_name(exported, tmp_path):
    with pytest.raises(tasklib.ModelError, match="it is a SegformerForSemanticSegmentation. Load it for image-seg"):
        await tasklib.load("image-classification", exported[0] / "segformer")
    folder = shutil.copytree(exported[0] / "segformer", tmp_path / "depth")
    (folder / "config.json").write_text('{"architectures": ["GLPNForDepthEstimation"]}')
    with pytest.raises(tasklib.ModelError, match="it is a GLPNForDepthEstimation. tasklib has no task for that"):
        await tasklib.load("image-segmentation", folder)
