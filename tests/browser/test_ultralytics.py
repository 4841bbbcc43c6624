"""The Ultralytics family beside the `ultralytics` package, on both hosts: real TFLite exports, and its ONNX ones."""

import numpy as np
import pytest
from PIL import Image

import tasklib
from tests.support import goldens, references, stand_ins, tiny_models
from tests.support.scripts import Scripts
from tools.harness.exports import by_exporter
from tools.harness.loopback import DATA

scripts = Scripts(__file__)

pytestmark = pytest.mark.heavy

CATS = "images/cats_and_dogs.jpg"
SURE = 0.6
"""In the real models, which are int8, lower scores move by 0.1 when a few pixels change by one level."""
REAL = {
    "yolo26n_int8": ("640.png", {}),
    "yolov8n-seg_256_int8": ("256.png", {}),
    "yolov8n-pose_256_int8": ("person.png", {"labels": ["person"]}),  # It has no metadata.
    "yolov8n-cls_int8": (DATA / "images/burger.jpg", {}),
}


@pytest.fixture(scope="module")
def exported(data):
    return by_exporter("ultralytics_exports", data)


@pytest.fixture
def on_both_hosts(warm, site, exported):
    async def predict(task, name):
        file, photo, options = exported[0] / f"{name}.onnx", exported[0] / "small.png", {}
        if name in REAL:
            file, photo, options = (
                DATA / f"exports/ultralytics/{name}.tflite",
                exported[0] / REAL[name][0],
                REAL[name][1],
            )
        least = 0.3 if name not in REAL else SURE
        limit = {} if task == "image-classification" else {"score_threshold": least}
        site.routes |= {f"/yolo/{file.name}": file, "/photo": photo}
        native = await (await tasklib.load(task, file, **options)).predict(photo, **limit)
        return native.to_dict(), warm.run(
            scripts.predictAll,
            task=task,
            url=f"/yolo/{file.name}",
            options=options,
            limit={"scoreThreshold": least} if limit else {},
        )

    return predict


def objects_of(rows):
    return [references.found(name, score, (x, y, right - x, bottom - y)) for name, score, (x, y, right, bottom) in rows]


@pytest.mark.parametrize("name", [*list(REAL)[:3], "v8", "v8-nms", "v10", "11-seg", "11-pose", "26-seg"])
async def test_each_works_as_a_detector(on_both_hosts, exported, name):
    for result in await on_both_hosts("object-detection", name):
        goldens.check_same_objects(result["objects"], objects_of(exported[1][name]))


@pytest.mark.parametrize("name", ["yolov8n-cls_int8", "11-cls"])
async def test_a_classifier(on_both_hosts, exported, name):
    theirs = exported[1][name]
    for result in await on_both_hosts("image-classification", name):
        scores = {found["className"]: found["score"] for found in result["classes"]}
        assert result["classes"][0]["className"] == next(iter(theirs))
        assert {label: scores[label] for label in theirs} == pytest.approx(theirs, rel=0.02, abs=0.005 * (name in REAL))


@pytest.mark.parametrize("name", ["yolov8n-seg_256_int8", "11-seg", "26-seg"])
async def test_masks(on_both_hosts, exported, name):
    masks = np.load(exported[0] / f"{name}.masks.npy") > 0
    for result in await on_both_hosts("instance-segmentation", name):
        goldens.check_same_objects(result["objects"], wanted := objects_of(exported[1][name]))
        for theirs, mask in zip(wanted, masks, strict=True):
            rivals = [found for found in result["objects"] if found["className"] == theirs["className"]]
            ours = max(rivals, key=lambda found: goldens.iou(goldens.box_of(found), goldens.box_of(theirs)))
            x, y, *sides = goldens.box_of(ours)
            width, height = ours["mask"]["width"], ours["mask"]["height"]
            assert [width, height] == pytest.approx(sides, abs=1)
            whole = Image.new("L", mask.shape[::-1])
            whole.paste(Image.fromarray(np.uint8(ours["mask"]["data"]).reshape(height, width)), (round(x), round(y)))
            assert (whole & mask).sum() / (whole | mask).sum() >= 0.85


@pytest.mark.parametrize("name", ["yolov8n-pose_256_int8", "11-pose"])
async def test_points(on_both_hosts, exported, name):
    bodies = np.load(exported[0] / f"{name}.points.npy")[..., :2]
    for result in await on_both_hosts("pose-landmarks", name):
        size = list(result["pictureSize"].values())
        ours = np.clip([found["points"] for found in result["objects"]], 0, [*size, 0])[..., :2]
        assert len(ours) == len(bodies) > 0
        for body in bodies:  # The package clips its points to the picture.
            assert np.abs(ours - body).max(axis=(1, 2)).min() <= 0.02 * max(size)


async def test_masks_are_drawn_alike_on_both_hosts(warm, data):
    file = "exports/ultralytics/yolov8n-seg_256_int8.tflite"
    result = await (await tasklib.load("instance-segmentation", data / file)).predict(data / CATS, max_results=1)
    native = (await tasklib.draw(result, np.zeros((600, 1200, 3), np.uint8))).pixels
    row = np.reshape(warm.run(scripts.drawMasks, model=f"/data/{file}", photo=f"/data/{CATS}"), (1200, 4))
    [cat] = result.objects
    covered = cat.mask.data[400 - round(cat.bounding_box.origin_y)].sum()
    for painted in (native[400, :, 1] > 0, row[:, 3] > 0):
        assert painted.sum() == pytest.approx(covered, abs=25)  # The outline adds a few.


def test_a_tfjs_export_is_read_with_its_metadata_yaml(warm, site, exported):
    """The graph is a stand-in, since the exporter needs TensorFlow. The file beside it is the package's own."""
    cells = np.zeros((1, 4 + 80 + 51, 189))
    cells[0, [0, 1, 2, 3, 4 + 16], 7] = (48, 48, 20, 40, 0.9)
    cells[0, 84:] = 30
    files = tiny_models.constant(tiny_models.tfjs, "Identity", (1, 96, 96, 3), Identity=cells)
    site.routes |= stand_ins.routes("/web_model/", files) | {"/web_model/metadata.yaml": exported[0] / "metadata.yaml"}
    site.routes["/small.png"] = exported[0] / "small.png"
    result = warm.run(scripts.predictTfjsExport)
    goldens.check_same_objects(result["objects"], [references.found("16", 0.9, (38, 12, 20, 40))])


async def test_the_wrong_task_is_refused_by_name(exported):
    for task, name, message in [
        ("object-detection", "11-cls", "a YOLO -cls model. Load it for image-classification"),
        ("image-segmentation", "11-seg", "a YOLO -seg model. Load it for instance-segmentation or object-detection"),
        ("instance-segmentation", "v8", "a YOLO detector. Load it for object-detection"),
    ]:
        with pytest.raises(tasklib.ModelError, match=message):
            await tasklib.load(task, exported[0] / f"{name}.onnx")
