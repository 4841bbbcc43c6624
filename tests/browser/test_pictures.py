"""People's own pictures in a browser."""

import re

import numpy as np
import pytest

from scripts.loopback import serving
from tasklib.host.pictures import open_picture
from tests import faults, goldens, pictures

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
def test_every_kind_of_file(warm_page, site):
    for site.routes["/form"], site.routes["/plain"] in pictures.forms().values():
        expected, *results = warm_page.run(f"""{FACES}
            const image = await photo(`/form?${{Math.random()}}`);
            return [await model.predict("/plain"), await model.predict("/form"), ...(await twice(image))];
        """)
        for result in results:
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
              const video = document.createElement("video");
              video.appendChild(broken("source")).onerror = () => resolve(video);
            }});
            const messages = [];
            for (const source of [
              tainted, tainted, canvas, foreign, broken("img"), broken("video"), await failed(), document.createElement("video"),
              new OffscreenCanvas(0, 5), new Blob(["text"]), "/excessive.png",
            ]) messages.push(await failure(model.predict(source)));
            return [messages, [await model.predict("/huge.jpg"), ...(await twice(await photo("/huge.jpg")))], await twice(await photo(url))];
            """,
            foreign=f"{foreign.url}/a.png",
        )
    patterns = [
        *["another origin.*crossorigin"] * 3,
        "CORS",
        *["no pixels.*Check its source"] * 5,
        "not a picture",
        "80,000,000",
    ]
    for pattern, message in zip(patterns, messages, strict=True):
        assert re.match(f"InputError: .*{pattern}", message), message
    for result in huge:
        goldens.check_astronaut_face(result, scale=pictures.huge()[1])
    for result in after:
        goldens.check_astronaut_face(result)


@pytest.mark.parametrize(("folder", "side", "limit"), [("pngsuite", None, 2), ("exif", 24, 4)])
async def test_the_browsers_decoders_and_pillow_agree(python, data, site, folder, side, limit):
    names = sorted(path.name for path in (data / "eval" / folder).glob("*g"))
    found = python(
        """
        from tasklib.host.pictures import open_picture
        opened = [await open_picture(base + name) for name in names]
        return [(p.size, p.resample((0, 0, *p.size), (side, side) if side else p.size)[..., :3].tolist()) for p in opened]
        """,
        base=f"{site.url}/data/eval/{folder}/",
        names=names,
        side=side,
    )
    differing = {}
    for name, (size, pixels) in zip(names, found, strict=True):
        picture = await open_picture(data / "eval" / folder / name)
        assert picture.size == tuple(size)
        difference = np.abs(picture.resample((0, 0, *size), (side, side) if side else picture.size) - np.array(pixels))
        if (error := difference.mean() if side else difference.max()) > limit:
            differing[name] = error
    assert (differing, len(names) >= 18) == ({}, True)


def test_python_takes_paths_bytes_and_arrays_and_draws(python, site):
    *results, painted = python(
        """
        import pathlib, tasklib
        from tasklib.host import files
        from tasklib.host.pictures import open_picture
        pathlib.Path("a.png").write_bytes(data := await files.read(url))
        pixels = (await open_picture(data)).rgba()
        model = await tasklib.load("object-detection", "BlazeFace")
        results = await model.predict_batch(["a.png", pathlib.Path("a.png"), data, pixels, pixels[..., :3]])
        mask = await (await tasklib.load("image-segmentation", "Selfie")).predict(data)
        drawings = [(await tasklib.draw(result, "a.png")).pixels for result in (results[0], mask)]
        painted = [[bool((d[y, x] != pixels[y, x]).any()) for d in drawings] for x, y in [(200, 70), (227, 130)]]
        return *(result.to_dict() for result in results), painted
        """,
        url=f"{site.url}/dist/samples/astronaut.png",
    )
    for result in results:
        goldens.check_astronaut_face(result)
    assert painted == [[True, True], [False, True]]
