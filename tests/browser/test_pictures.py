"""People's own pictures in a browser."""

import json
import re

import numpy as np
import pytest
from PIL import Image
from pytest_pyodide import run_in_pyodide

from tests.contracts.host import resampled, rgba_of
from tests.support import faults, goldens, pictures, tiny_models
from tests.support.scripts import Scripts
from tools.harness.downloads import ROOT
from tools.harness.loopback import serving

scripts = Scripts(__file__)


@pytest.mark.core
def test_every_kind_of_source(warm_page):
    results = warm_page.run(scripts.everySource)
    for result in results:
        goldens.check_astronaut_face(result)


@pytest.mark.core
def test_every_kind_of_file(warm_page, site, is_webkit):
    for name, (form, plain) in pictures.forms().items():
        site.routes |= {"/form": form, "/plain": plain}
        expected, from_file, *from_element = warm_page.run(scripts.everyForm)
        goldens.check_same_objects(from_file["objects"], expected["objects"])
        if is_webkit and name.startswith("exif"):
            continue  # An element is read as it is shown, and WebKit shows a PNG as it is stored.
        for result in from_element:
            goldens.check_same_objects(result["objects"], expected["objects"])


@pytest.mark.core
def test_unusable_pictures_name_the_cause_and_leave_the_model_working(warm_page, site):
    site.routes |= {"/huge.jpg": pictures.huge()[0], "/excessive.png": pictures.excessive()}
    with serving({"/a.png": faults.answer(pictures.ASTRONAUT.read_bytes(), cors=False)}) as foreign:
        messages, huge, after = warm_page.run(
            scripts.unusablePictures,
            foreign=f"{foreign.url}/a.png",
        )
    patterns = [
        *["another origin.*crossorigin"] * 3,
        "CORS",
        *["no pixels.*Check its source"] * 6,
        "not a picture",
        "80,000,000",
    ]
    for pattern, message in zip(patterns, messages, strict=True):
        assert re.match(f"InputError: .*{pattern}", message), message
    for result in huge:
        goldens.check_astronaut_face(result, scale=pictures.huge()[1])
    for result in after:
        goldens.check_astronaut_face(result)


@run_in_pyodide
async def decoded(selenium, base, names, side):
    from tests.contracts.host import resampled, rgba_of

    size = side and (side, side)
    return [((await rgba_of(base + name)).shape, (await resampled(base + name, size)).tolist()) for name in names]


@pytest.mark.parametrize(("folder", "side", "limit"), [("pngsuite", None, 2), ("exif", 24, 4)])
async def test_the_browsers_decoders_and_pillow_agree(python, data, site, folder, side, limit):
    names = sorted(path.name for path in (data / "eval" / folder).glob("*g"))
    found = decoded(
        python,
        base=f"{site.url}/data/eval/{folder}/",
        names=names,
        side=side,
    )
    differing = {}
    for name, (shape, pixels) in zip(names, found, strict=True):
        path = data / "eval" / folder / name
        assert (await rgba_of(path)).shape == shape
        difference = np.abs(await resampled(path, side and (side, side)) - np.array(pixels))
        if (error := difference.mean() if side else difference.max()) > limit:
            differing[name] = error
    assert differing == {}
    assert len(names) >= 18


@run_in_pyodide
async def predict_and_draw(selenium, url):
    import pathlib

    import tasklib
    from tests.contracts.host import read, rgba_of

    pathlib.Path("a.png").write_bytes(data := await read(url))
    pixels = await rgba_of(data)
    model = await tasklib.load("object-detection", "BlazeFace")
    results = await model.predict_batch(["a.png", pathlib.Path("a.png"), data, pixels, pixels[..., :3]])
    mask = await (await tasklib.load("image-segmentation", "Selfie")).predict(data)
    drawings = [(await tasklib.draw(result, "a.png")).pixels for result in (results[0], mask)]
    painted = [[bool((d[y, x] != pixels[y, x]).any()) for d in drawings] for x, y in [(200, 70), (227, 130)]]
    return *(result.to_dict() for result in results), painted


def test_python_takes_paths_bytes_and_arrays_and_draws(python, site):
    *results, painted = predict_and_draw(
        python,
        url=f"{site.url}/dist/samples/astronaut.png",
    )
    for result in results:
        goldens.check_astronaut_face(result)
    assert painted == [[True, True], [False, True]]


def thrice(colour):
    return [pytest.approx(colour, abs=0.03)] * 3


@pytest.mark.core
def test_an_img_with_srcset_is_read_whole_and_measured_in_its_natural_size(warm_page, site, tiny):
    flag = Image.new("RGB", (128, 128), "blue")
    flag.paste("red", (0, 0, 64, 64))
    site.routes["/flag.png"] = pictures.saved(flag, "PNG")
    found, faces, drawn = warm_page.run(scripts.readSrcset)
    assert found == thrice([0.25, 0, 0.75])
    assert drawn == 256
    for result in faces:
        goldens.check_astronaut_face(result, scale=0.5)


@pytest.mark.core
def test_a_source_gives_the_same_on_its_first_call_and_later(warm_page, data):
    pairs, swapped = warm_page.run(
        scripts.readThrice,
        file=goldens.MOBILENET,
    )
    assert [first for first, _ in pairs] == [later for _, later in pairs]
    assert swapped["classes"][0]["className"] == pairs[0][0]["classes"][0]["className"]


@pytest.mark.core
def test_a_picture_that_crosses_whole_is_upright_and_lies_over_white(warm_page, site, tiny):
    """The first picture of a size goes to Python whole, so each source gets a model of its own."""
    flag = Image.new("RGBA", (64, 32), (0, 0, 0, 0))
    flag.paste("red", (0, 0, 32, 32))
    site.routes["/flag.png"] = pictures.saved(flag, "PNG")
    turned = Image.open(pictures.ASTRONAUT).crop((0, 0, 512, 400)).transpose(Image.Transpose[pictures.STORED[6]])
    site.routes["/turned.jpg"] = goldens.with_orientation(turned, 6, "JPEG")
    flags, faces = warm_page.run(scripts.readWhole)
    for result in flags:
        scores = {found["className"]: found["score"] for found in result["classes"]}
        assert scores == pytest.approx({"red": 1, "green": 0.5, "blue": 0.5}, abs=0.03)
    for result in faces:
        goldens.check_astronaut_face(result)


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ({}, [[0, 0, 255, 255], [0, 0, 255, 255]]),
        ({"flip": True}, [[255, 255, 0, 0], [255, 255, 0, 0]]),
        ({"rotation": 90}, [[0, 0], [0, 0], [255, 255], [255, 255]]),
        ({"displayWidth": 8, "displayHeight": 4}, [[0, 0, 0, 64, 191, 255, 255, 255]] * 4),
        ({"visibleRect": {"x": 2, "y": 0, "width": 2, "height": 2}}, [[255, 255], [255, 255]]),
    ],
)
def test_a_yuv_frame_is_read_as_it_is_shown(page, site, layout, expected):
    site.routes["/host/"] = ROOT / "tasklib/host/browser"
    width, pixels = page.run(scripts.readYuv, layout=layout)
    assert np.reshape(pixels, (-1, width, 4))[..., 1] == pytest.approx(np.array(expected), abs=3)


def test_frames_that_are_open_together_keep_their_own_pixels(page, site):
    site.routes["/host/"] = ROOT / "tasklib/host/browser"
    greens = page.run(scripts.readOpenFrames)
    assert greens == pytest.approx([255, 0], abs=3)


@pytest.mark.core
def test_a_video_that_has_never_played(warm_page, site, data, tiny):
    found = warm_page.run(scripts.readUnplayedVideo)
    assert found == thrice([1, 0, 0])


@pytest.mark.core
def test_an_svg_with_only_a_view_box(warm_page, site, tiny):
    shapes = '<rect width="40" height="20" fill="blue"/><rect width="10" height="20" fill="red"/>'
    site.routes["/a.svg"] = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">{shapes}</svg>'.encode()
    found = warm_page.run(scripts.readSvg)
    assert found == [thrice([0.25, 0, 0.75])] * 3


@pytest.mark.core
def test_a_webp_is_turned_upright(warm_page, site):
    photo = Image.open(pictures.ASTRONAUT).crop((0, 0, 512, 400))
    for number, turn in pictures.STORED.items():
        site.routes[f"/{number}.webp"] = goldens.with_orientation(
            photo.transpose(Image.Transpose[turn]), number, "WEBP"
        )
    for result in warm_page.run(scripts.readWebp, numbers=list(pictures.STORED)):
        goldens.check_astronaut_face(result)


@pytest.mark.core
@pytest.mark.parametrize("smoothing", ["BILINEAR", "BICUBIC"])
def test_smoothing_is_pillows_in_every_browser(warm_page, site, data, smoothing):
    """The model gives its input back, as a confidence for each colour."""
    settings = {"size": {"width": 224, "height": 224}, "resample": Image.Resampling[smoothing]}
    site.routes |= {
        "/same/model.onnx": tiny_models.from_text(
            "g (float[1,3,224,224] x) => (float[1,3,224,224] y) { y = Identity (x) }"
        ),
        "/same/config.json": b'{"id2label": {"0": "red", "1": "green", "2": "blue"}}',
        "/same/preprocessor_config.json": json.dumps(settings).encode(),
    }
    planes = warm_page.run(scripts.smooth)
    expected = Image.open(data / "images/cats_and_dogs.jpg").resize((224, 224), Image.Resampling[smoothing])
    for plane in planes:
        assert np.abs(np.reshape(plane, (224, 224)) * 255 - np.asarray(expected)[..., 0]).mean() < 0.8


def test_a_signal_ends_the_wait_for_an_img_and_a_file_is_named(warm_page, site):
    site.routes["/stalled.png"] = faults.stall
    stalled, named = warm_page.run(scripts.abortStalledImage)
    assert stalled.startswith("TimeoutError")
    assert named.startswith("InputError: thesis.pdf: It is not a picture")
