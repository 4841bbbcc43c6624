"""People's own pictures in a browser."""

import json
import re

import numpy as np
import pytest
from PIL import Image
from pytest_pyodide import run_in_pyodide

from tests.contracts.host import resampled, rgba_of
from tests.support import faults, goldens, pictures, tiny_models
from tests.support.pages import COLOURS
from tools.harness.downloads import ROOT
from tools.harness.loopback import serving

FACES = """
    const model = await tasklib.load("object-detection", "BlazeFace");
    const url = "/dist/samples/astronaut.png";
    // A size's first picture goes to Python whole, and later ones are scaled in the page.
    const twice = async (source) => [await model.predict(source), await model.predict(source)];
"""


@pytest.mark.core
def test_every_kind_of_source(warm_page):
    results = warm_page.run(f"""{FACES}
        const [image, blob] = [await photo(url), await (await fetch(url)).blob()];
        const canvases = [document.createElement("canvas"), new OffscreenCanvas(1, 1)];
        for (const canvas of canvases) Object.assign(canvas, {{ width: 512, height: 512 }}).getContext("2d").drawImage(image, 0, 0);
        const video = Object.assign(document.createElement("video"), {{ srcObject: canvases[0].captureStream(), muted: true }});
        const scaled = Object.assign(new Image(90, 30), {{ src: url + "?scaled" }});
        for (const element of [video, scaled]) document.body.appendChild(element).style.width = "100px";
        video.play();
        const results = [...(await Promise.all([video, scaled].map((loading) => model.predict(loading))))];
        for (const source of [
          image, video, scaled, ...canvases, canvases[0].getContext("2d").getImageData(0, 0, 512, 512),
          await createImageBitmap(blob), new VideoFrame(image, {{ timestamp: 0 }}),
          blob, new File([blob], "a.png"), await blob.arrayBuffer(), url, new URL(url, location), URL.createObjectURL(blob),
        ]) results.push(...(await twice(source)));
        return results;
    """)
    for result in results:
        goldens.check_astronaut_face(result)


@pytest.mark.core
def test_every_kind_of_file(warm_page, site, is_webkit):
    for name, (form, plain) in pictures.forms().items():
        site.routes |= {"/form": form, "/plain": plain}
        expected, from_file, *from_element = warm_page.run(f"""{FACES}
            const image = await photo(`/form?${{Math.random()}}`);
            return [await model.predict("/plain"), await model.predict("/form"), ...(await twice(image))];
        """)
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
            f"""{FACES}
            const tainted = await photo(foreign);
            const canvas = new OffscreenCanvas(9, 9);
            canvas.getContext("2d").drawImage(tainted, 0, 0);
            const broken = (tag) => Object.assign(document.createElement(tag), {{ src: "/absent" }});
            const failed = () => new Promise((resolve) => {{
              const video = document.body.appendChild(document.createElement("video")); // WebKit collects a loose one.
              video.appendChild(broken("source")).onerror = () => resolve(document.body.removeChild(video));
            }});
            const closed = new VideoFrame(await photo(url), {{ timestamp: 0 }});
            closed.close();
            const messages = [];
            for (const source of [
              tainted, tainted, canvas, foreign, broken("img"), broken("video"), await failed(), document.createElement("video"),
              new OffscreenCanvas(0, 5), closed, new Blob(["text"]), "/excessive.png",
            ]) messages.push(await failure(model.predict(source)));
            return [messages, [await model.predict("/huge.jpg"), ...(await twice(await photo("/huge.jpg")))], await twice(await photo(url))];
            """,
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
    assert (differing, len(names) >= 18) == ({}, True)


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
    found, faces, drawn = warm_page.run(f"""{COLOURS}
        const dense = async (url) => {{
          const image = Object.assign(new Image(), {{ srcset: `${{url}} 2x` }});
          return image.decode().then(() => image);
        }};
        const [detector, image] = [await tasklib.load("object-detection", "BlazeFace"), await dense("/dist/samples/astronaut.png")];
        const [faces, canvas] = [await detector.predictBatch([image, image, image]), new OffscreenCanvas(1, 1)];
        tasklib.draw(canvas, faces[0], image);
        return [await thrice(await dense("/flag.png")), faces, canvas.width];
    """)
    assert (found, drawn) == (thrice([0.25, 0, 0.75]), 256)
    for result in faces:
        goldens.check_astronaut_face(result, scale=0.5)


@pytest.mark.core
def test_a_source_gives_the_same_on_its_first_call_and_later(warm_page, data):
    pairs, swapped = warm_page.run(
        """
        const image = await photo("/data/images/cats_and_dogs.jpg");
        const canvas = new OffscreenCanvas(image.width, image.height);
        canvas.getContext("2d").drawImage(image, 0, 0);
        const [pairs, load] = [[], () => tasklib.load("image-classification", `/data/${file}`, { maxResults: 5 })];
        for (const source of [image, canvas, await createImageBitmap(image)]) {
          const model = await load();
          pairs.push([await model.predict(source), await model.predict(source)]);
        }
        const swapped = (await load()).predict(image);
        image.src = "/data/images/burger.jpg";
        return [pairs, await swapped];
        """,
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
    flags, faces = warm_page.run("""
        async function firstResults(url, ...model) {
          const bitmap = await createImageBitmap(await (await fetch(url)).blob());
          const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
          canvas.getContext("2d").drawImage(bitmap, 0, 0);
          const results = [];
          for (const source of [bitmap, canvas, new VideoFrame(canvas, { timestamp: 0 })]) {
            results.push(await (await tasklib.load(...model)).predict(source));
          }
          return results;
        }
        const options = { labels: ["red", "green", "blue"], mean: 0, std: 255, activation: "none" };
        return [
          await firstResults("/flag.png", "image-classification", "/tiny/colours/", options),
          await firstResults("/turned.jpg", "object-detection", "BlazeFace"),
        ];
    """)
    for result in flags:
        scores = {found["className"]: found["score"] for found in result["classes"]}
        assert scores == pytest.approx({"red": 1, "green": 0.5, "blue": 0.5}, abs=0.03)
    for result in faces:
        goldens.check_astronaut_face(result)


OPEN_YUV = """
    const { openFrame } = await import("/host/video-frame.js");
    function openYuv(left, right, layout) {
      const planes = Uint8Array.of(left, left, right, right, left, left, right, right, 128, 128, 128, 128);
      const frame = new VideoFrame(planes, { format: "I420", codedWidth: 4, codedHeight: 2, timestamp: 0, ...layout });
      return new Promise((resolve, reject) => openFrame(frame, (error, it) => (it ? resolve(it) : reject(error))));
    }
    const [black, white] = [16, 235]; // In video's range.
"""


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
    script = f"{OPEN_YUV} const picture = await openYuv(black, white, layout); return [picture.width, picture.rgba()]"
    width, pixels = page.run(script, layout=layout)
    assert np.reshape(pixels, (-1, width, 4))[..., 1] == pytest.approx(np.array(expected), abs=3)


def test_frames_that_are_open_together_keep_their_own_pixels(page, site):
    site.routes["/host/"] = ROOT / "tasklib/host/browser"
    greens = page.run(f"""{OPEN_YUV}
        (await openYuv(black, white)).close();
        const pictures = [await openYuv(white, white), await openYuv(black, black)];
        return pictures.map((picture) => picture.rgba()[1]);
    """)
    assert greens == pytest.approx([255, 0], abs=3)


@pytest.mark.core
def test_a_video_that_has_never_played(warm_page, site, data, tiny):
    found = warm_page.run(f"""{COLOURS}
        const src = URL.createObjectURL(await (await fetch("/data/cases/red.webm")).blob());
        const videos = [1, 2].map(() => Object.assign(document.createElement("video"), {{ preload: "metadata", src }}));
        const loaded = new Promise((resolve) => (videos[1].onloadeddata = resolve));
        return [await colours(videos[0]), await loaded.then(() => colours(videos[1])), await colours(videos[1])];
    """)
    assert found == thrice([1, 0, 0])


@pytest.mark.core
def test_an_svg_with_only_a_view_box(warm_page, site, tiny):
    shapes = '<rect width="40" height="20" fill="blue"/><rect width="10" height="20" fill="red"/>'
    site.routes["/a.svg"] = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">{shapes}</svg>'.encode()
    found = warm_page.run(f"""{COLOURS}
        return [await thrice(await photo("/a.svg")), await thrice(await (await fetch("/a.svg")).blob()), await thrice("/a.svg")];
    """)
    assert found == [thrice([0.25, 0, 0.75])] * 3


@pytest.mark.core
def test_a_webp_is_turned_upright(warm_page, site):
    photo = Image.open(pictures.ASTRONAUT).crop((0, 0, 512, 400))
    for number, turn in pictures.STORED.items():
        site.routes[f"/{number}.webp"] = goldens.with_orientation(
            photo.transpose(Image.Transpose[turn]), number, "WEBP"
        )
    script = f"{FACES} return model.predictBatch(numbers.map((number) => `/${{number}}.webp`))"
    for result in warm_page.run(script, numbers=list(pictures.STORED)):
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
    planes = warm_page.run("""
        const model = await tasklib.load("image-segmentation", "/same/", { confidence: ["red"], activation: "none" });
        const url = "/data/images/cats_and_dogs.jpg";
        return (await model.predictBatch([url, await photo(url)])).map((result) => result.confidence.red);
    """)
    expected = Image.open(data / "images/cats_and_dogs.jpg").resize((224, 224), Image.Resampling[smoothing])
    for plane in planes:
        assert np.abs(np.reshape(plane, (224, 224)) * 255 - np.asarray(expected)[..., 0]).mean() < 0.8


def test_a_signal_ends_the_wait_for_an_img_and_a_file_is_named(warm_page, site):
    site.routes["/stalled.png"] = faults.stall
    stalled, named = warm_page.run(f"""{FACES}
        const image = Object.assign(new Image(), {{ src: "/stalled.png" }});
        const stalled = await failure(model.predict(image, {{ signal: AbortSignal.timeout(100) }}));
        image.src = "";
        return [stalled, await failure(model.predict(new File(["%PDF"], "thesis.pdf")))];
    """)
    assert stalled.startswith("TimeoutError")
    assert named.startswith("InputError: thesis.pdf: It is not a picture")
