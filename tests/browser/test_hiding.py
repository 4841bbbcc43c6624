"""Finding small faces and covering them, behind the script tag and from Python in a browser."""

import pytest
from pytest_pyodide import run_in_pyodide

from tests.support.pictures import saved
from tests.support.scripts import Scripts
from tools.harness import crowds

scripts = Scripts(__file__)


@pytest.fixture
def truth(site):
    picture, boxes = crowds.crowd((960, 720), crowds.face(), (140, 70, 50), seed=3)
    site.routes["/crowd.png"] = saved(picture, "PNG")
    return boxes


def found_and_repeated(result, truth):
    boxes = [found["boundingBox"] for found in result["objects"]]
    corners = [
        (it["originX"], it["originY"], it["originX"] + it["width"], it["originY"] + it["height"]) for it in boxes
    ]
    return crowds.tally(corners, truth)[:2]


@pytest.mark.core
def test_small_faces_are_found_once_and_not_again_when_hidden(warm, truth):
    found = warm.run(scripts.findAndHide, url="/crowd.png")
    assert {name: found_and_repeated(result, truth) for name, result in found.items()} == {
        "before": (3, 0),
        "blur": (0, 0),
        "pixelate": (0, 0),
        "transparent": (0, 0),
    }


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("models/coco_ssd_mobilenet_v1_1.0_quant_2018_06_29.tflite", {"runtime": "MediaPipe"}),
        ("onnx/yolox/yolox_nano.onnx", {"labels": "/data/onnx/yolox/coco_classes.txt"}),
    ],
)
def test_other_runtimes_find_a_small_person(warm, site, data, model, options):
    picture, truth = crowds.crowd((900, 600), crowds.person(), [110], seed=1)
    site.routes["/person.png"] = saved(picture, "PNG")
    options = options | {"allowlist": ["person"], "scoreThreshold": 0.5}
    found = warm.run(scripts.findInElement, url="/person.png", model=f"/data/{model}", options=options)
    assert found_and_repeated(found, truth) == (1, 0)


def test_a_small_face_stays_covered_through_a_gap(warm, truth):
    left, top, _, _ = truth[-1]
    assert warm.run(scripts.hideInAGap, url="/crowd.png", x=left + 25, y=top + 25) == [[0, 0, 255, 255]] * 3


def test_what_would_hide_nothing_is_refused(warm):
    colour, objects = warm.run(scripts.misuse)
    assert colour.startswith('InputError: `hide` "blurr" is not a colour')
    assert objects.startswith("InputError: `hide` needs a result with objects")


@run_in_pyodide
async def find_and_hide(selenium, url):
    import tasklib

    async with await tasklib.load("object-detection", "BlazeFace", tiles=True) as model:
        before = await model.predict(url)
        after = await model.predict((await tasklib.draw(before, url, hide="blur")).pixels)
    return before.to_dict(), after.to_dict()


def test_from_python(python, site, publishers, truth):
    before, after = find_and_hide(python, f"{site.url}/crowd.png")
    assert found_and_repeated(before, truth) == (3, 0)
    assert found_and_repeated(after, truth) == (0, 0)
