"""Drawing on a photo that is larger than iOS lets a canvas be."""

from pytest_pyodide import run_in_pyodide

from tests.support import goldens
from tests.support.scripts import Scripts

scripts = Scripts(__file__)


def test_the_canvas_gets_16_megapixels_and_the_box_lies_on_the_face(page):
    drawn = page.run(scripts.drawLargePhoto, scale=9)
    assert 15.9e6 < drawn["width"] * drawn["height"] <= 16e6
    for box in drawn["boxes"]:
        face = [(227 - 47) * drawn["width"] / 512, (130 - 47) * drawn["width"] / 512, *[94 * drawn["width"] / 512] * 2]
        assert goldens.iou(goldens.box_of({"boundingBox": box}), face) >= goldens.BOX_IOU


def test_a_mask_shrinks_with_the_picture(page):
    assert page.run(scripts.removeLargeBackground, side=4400) == [0, 255]


def test_what_is_hidden_is_the_face(page):
    assert page.run(scripts.hideInLargePhoto, scale=9, x=227 / 512, y=130 / 512, margin=0.08) == [[0, 0, 255, 255]] * 2


def test_an_enlarged_picture_shrinks_to_fit(page):
    drawn = page.run(scripts.drawLargeEnlargement, side=4400)
    assert 15.9e6 < drawn["area"] <= 16e6
    assert drawn["colours"] == [[0, 0, 0, 0], [255, 0, 0, 255]]


@run_in_pyodide
async def hidden_in_python(selenium, side):
    import numpy as np

    import tasklib

    box = tasklib.BoundingBox(0.7 * side, 0.7 * side, 0.1 * side, 0.1 * side)
    result = tasklib.DetectionResult(
        [tasklib.DetectedObject("face", 1, box)], picture_size=tasklib.PictureSize(side, side)
    )
    pixels = (await tasklib.draw(result, np.zeros((side, side, 3), np.uint8), hide="blue")).pixels
    return len(pixels), [pixels[int(share * len(pixels)), int(share * len(pixels))].tolist() for share in (0.68, 0.85)]


def test_python_draws_within_the_limit_too(python):
    side, colours = hidden_in_python(python, 4400)
    assert side == 4000
    assert colours == [[0, 0, 255, 255], [0, 0, 0, 255]]
