"""MediaPipe's published points for its three photos, within its own tolerances. Results are in JavaScript's spelling."""

import json
from functools import cache

import numpy as np
from PIL import Image

from tools.harness.loopback import DATA

FOLDER = DATA / "landmarks"
PHOTOS = {"face": "portrait.jpg", "hand": "hands.jpg", "pose": "pose.jpg"}
MODELS = [("face", {}), *((kind, {"variant": variant}) for kind in ("hand", "pose") for variant in ("full", "lite"))]


@cache
def read(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def published(kind):
    return read("expected_published")[PHOTOS[kind]]


def changed(kind, change):
    """The photo turned, mirrored or enlarged, and a function that takes points in it back to the original."""
    photo = Image.open(FOLDER / PHOTOS[kind]).convert("RGB")
    width, height = photo.size
    scale = (12e6 / (width * height)) ** 0.5
    larger = (round(width * scale), round(height * scale))
    make, back = {
        "as it is": (lambda: photo, lambda x, y: (x, y)),
        "turned left": (lambda: photo.rotate(90, expand=True), lambda x, y: (width - y, x)),
        "turned right": (lambda: photo.rotate(-90, expand=True), lambda x, y: (y, height - x)),
        "upside down": (lambda: photo.rotate(180), lambda x, y: (width - x, height - y)),
        "mirrored": (lambda: photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT), lambda x, y: (width - x, y)),
        "12 megapixels": (lambda: photo.resize(larger), lambda x, y: (x / scale, y / scale)),
    }[change]
    return make(), lambda points: np.column_stack(back(*np.array(points)[:, :2].T))


def error(kind, result, back=lambda points: np.array(points)[:, :2], mirrored=False):
    """The largest distance along x or y from a published point."""
    found = [back(each["points"]) for each in result["objects"]]
    if kind == "hand":
        assert [each["className"] for each in result["objects"]] == ["right" if mirrored else "left"] * 2
        return max(min(np.abs(points - hand).max() for points in found) for hand in published(kind)["hands"])
    [points] = found
    if kind == "pose":
        names = result["pointNames"]
        swapped = [name.replace("left", "L").replace("right", "left").replace("L", "right") for name in names]
        return np.abs(points[[*map(names.index, swapped if mirrored else names)]] - published(kind)["landmarks"]).max()
    eyes = published(kind)["eye_landmarks_by_index"]
    if mirrored:  # Each eye's point is then the other's twin.
        return max(np.abs(points - place).max(axis=1).min() for place in eyes.values())
    return np.abs(points[[*map(int, eyes)]] - list(eyes.values())).max()


def tolerance(kind, options):
    pixels = published(kind)["tolerance_px"]
    return pixels[options.get("variant", "full")] if kind == "hand" else pixels


def check_pose_extras(result):
    [body], expected = result["objects"], published("pose")
    assert np.abs(np.subtract(body["worldPoints"], expected["world"])).max() <= expected["world_tolerance_m"]
    assert min(body["visibility"][:25]) > 0.8
    _check_pose_mask(np.array(result["mask"]["data"], bool))


def check_person(found, left=0):
    """An instance's mask, put back in pose.jpg, which starts at `left` in the picture."""
    x, y, width, height = map(round, found["boundingBox"].values())
    mask = np.zeros(Image.open(FOLDER / "pose.jpg").size[::-1], bool)
    mask[y : y + height, x - left : x - left + width] = np.reshape(found["mask"]["data"], (height, width))
    assert found["className"] == "person"
    _check_pose_mask(mask.ravel())


def _check_pose_mask(mask):
    person = np.asarray(Image.open(FOLDER / "pose_segmentation.png").convert("RGB"))[..., 2].ravel() > 127
    assert (mask & person).sum() / (mask | person).sum() >= published("pose")["mask_min_iou"]


def check_bundle(result):
    [face], [wheel] = result["objects"], read("expected_wheel")["face_landmarker.task"]["portrait.jpg"]
    expected = published("face")
    fractions = np.array(face["points"])[:, :2] / (820, 1024)
    assert np.abs(fractions - expected["landmarks_478_as_fractions"]).max() <= expected["tolerance_478"]
    assert np.abs(np.subtract(face["points"], wheel["landmarks"])).max() <= 2
    assert list(face["blendshapes"]) == list(wheel["blendshapes"])
    assert np.abs(np.subtract([*face["blendshapes"].values()], [*wheel["blendshapes"].values()])).max() <= 0.05
