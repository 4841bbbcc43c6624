"""Faces, hands and bodies in photos, on CPython."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from PIL import Image

import tasklib
from tasklib import ModelError
from tests.support import landmarks
from tests.support.landmarks import FOLDER, PHOTOS
from tests.support.pictures import ASTRONAUT
from tools.harness.downloads import DIST

pytestmark = pytest.mark.usefixtures("data", "publishers")

BUNDLE = "models/face_landmarker.task"
CHANGES = ["as it is", "turned left", "turned right", "upside down", "mirrored", "12 megapixels"]


@pytest.mark.parametrize(("kind", "options"), landmarks.MODELS)
async def test_the_published_points_however_the_photo_is_held(kind, options):
    model, errors = await tasklib.load(f"{kind}-landmarks", **options), {}
    for change in [*CHANGES, "as it is"]:
        photo, back = landmarks.changed(kind, change)
        result = (await model.predict(photo)).to_dict()
        errors[change] = landmarks.error(kind, result, back, change == "mirrored")
    assert max(errors.values()) <= landmarks.tolerance(kind, options), errors
    for empty in (np.zeros((1, 1), np.uint8), np.full((480, 640), 128, np.uint8), DIST / "samples/coffee.png"):
        assert (await model.predict(empty)).objects == []


@pytest.mark.parametrize("kind", PHOTOS)
async def test_names_and_edges_are_mediapipes(kind):
    result = await (await tasklib.load(f"{kind}-landmarks")).predict(FOLDER / PHOTOS[kind])
    theirs, found = landmarks.read("topology")[kind], result.objects[0]
    ours, edges = (
        set(map(frozenset, result.edges.tolist())),
        set(map(frozenset, theirs.get("edges") or theirs["tesselation"])),
    )
    if kind == "face":  # The model's own mesh cuts some squares along their other diagonal.
        assert len(ours) == len(edges)
        assert len(ours & edges) > 0.8 * len(edges)
        assert result.point(found, "forehead")[1] < result.point(found, "nose_tip")[1] < result.point(found, "chin")[1]
        assert result.point(found, "right_eye_outer")[0] < result.point(found, "left_eye_outer")[0]
    else:
        assert list(result.point_names) == theirs["names"]
        assert ours == edges
    with pytest.raises(tasklib.InputError, match="No point is called 'elbo'"):
        result.point(found, "elbo")


async def test_several_faces_and_a_limit():
    photo = Image.open(FOLDER / "portrait.jpg").crop((200, 0, 620, 420))
    row = np.hstack([np.asarray(photo)] * 3)
    model = await tasklib.load("face-landmarks")
    places = sorted(face.points[1, 0] for face in (await model.predict(row)).objects)
    assert np.diff(places) == pytest.approx([420, 420], abs=4)
    assert len((await model.predict(row, max_results=2)).objects) == 2


@pytest.mark.parametrize("variant", ["full", "lite"])
async def test_a_hands_depth_and_metres_are_the_wheels(variant):
    result = await (await tasklib.load("hand-landmarks", variant=variant)).predict(FOLDER / "hands.jpg")
    for theirs in landmarks.read("expected_wheel")["hands"][f"{variant}/hands.jpg"]:
        ours = min(result.objects, key=lambda hand: abs(hand.points[0, 0] - theirs["landmarks"][0][0]))
        errors = np.abs(ours.points - theirs["landmarks"])
        assert errors[:, :2].max() <= 2
        assert errors[:, 2].max() <= 0.05 * ours.bounding_box.height
        assert np.abs(ours.world_points - theirs["world"]).max() <= 0.005


@pytest.mark.parametrize("variant", ["full", "lite"])
async def test_a_poses_metres_visibility_and_mask(variant):
    model = await tasklib.load("pose-landmarks", variant=variant, mask=True)
    landmarks.check_pose_extras((await model.predict(FOLDER / "pose.jpg")).to_dict())


async def test_each_person_has_their_own_pixels():
    model, photo = await tasklib.load("instance-segmentation"), np.asarray(Image.open(FOLDER / "pose.jpg"))
    pair = np.hstack([photo[:, :800], photo[:, 200:]])
    people = sorted((await model.predict(pair)).to_dict()["objects"], key=lambda it: it["boundingBox"]["originX"])
    for person, left in zip(people, (0, 600), strict=True):
        landmarks.check_person(person, left)
    assert len((await model.predict(pair, max_results=1)).objects) == 1
    assert (await model.predict(pair, denylist=["person"])).objects == []
    assert (await model.predict(DIST / "samples/coffee.png")).objects == []


@pytest.mark.parametrize("form", ["path", "bytes", "url", "compressed", "folder"])
async def test_a_task_bundle(data, site, tmp_path, form):
    with ZipFile(data / BUNDLE) as stored, ZipFile(compressed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, part in zip(stored.namelist(), ("detector", "landmarks", "mesh", "blendshapes"), strict=True):
            archive.writestr(name, stored.read(name))
            (tmp_path / f"{part}.tflite").write_bytes(stored.read(name))
    path = data / BUNDLE
    forms = {"path": path, "bytes": path.read_bytes(), "url": f"{site.url}/data/{BUNDLE}", "folder": tmp_path}
    model = await tasklib.load("face-landmarks", forms.get(form, compressed.getvalue()))
    landmarks.check_bundle((await model.predict(FOLDER / "portrait.jpg")).to_dict())


async def test_a_wrong_or_damaged_bundle_is_named(data):
    whole = (data / BUNDLE).read_bytes()
    for task, model, message in [
        ("hand-landmarks", data / BUNDLE, "face_landmarker.task: it is not made for this task"),
        ("face-landmarks", whole[:-500], "the bundle is damaged"),
        ("face-landmarks", whole[:900_000] + b"?" + whole[900_001:], "the bundle is damaged"),
        ("face-landmarks", data / "models/deeplabv3.tflite", "it lacks the detector"),
        ("pose-landmarks", data / "models/deeplabv3.tflite", "not made for this task"),
        ("object-detection", data / BUNDLE, "a MediaPipe bundle, which only the landmark tasks take"),
    ]:
        with pytest.raises(ModelError, match=message):
            await tasklib.load(task, model)


async def test_blazefaces_keypoints_lie_on_the_meshs():
    mesh = await (await tasklib.load("face-landmarks")).predict(ASTRONAUT)
    found = await (await tasklib.load("object-detection", "BlazeFace")).predict(ASTRONAUT)
    for name, on_mesh in {"right_eye": "right_eye_lower", "left_eye": "left_eye_lower", "mouth": "upper_lip"}.items():
        expected = mesh.point(mesh.objects[0], on_mesh)[:2]
        assert found.point(found.objects[0], name)[:2] == pytest.approx(expected, abs=6)


async def test_a_yolo_pose_model_finds_the_published_joints(data):
    model = await tasklib.load("pose-landmarks", data / "exports/ultralytics/yolov8n-pose_256_int8.tflite")
    result = await model.predict(FOLDER / "pose.jpg")
    expected = dict(
        zip(landmarks.read("topology")["pose"]["names"], landmarks.published("pose")["landmarks"], strict=True)
    )
    [body] = result.objects
    for name in result.point_names:  # It sees the photo at a quarter of its size.
        assert result.point(body, name)[:2] == pytest.approx(expected[name], abs=30), name
    assert len(body.visibility) == 17
    assert len(result.edges) == 16
