"""The manual's examples, and those in examples/, as they are written."""

import ast
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tasklib.cli import main
from tests.support import goldens, manual, sounds
from tests.support.pages import WAIT
from tests.support.pictures import ASTRONAUT
from tests.support.scripts import Scripts
from tools.harness.downloads import DIST, ROOT
from tools.harness.loopback import DATA, jsdelivr_routes

scripts = Scripts(__file__)


def pages_with(language):
    """The recipes have tests of their own."""
    pages = [page for page in manual.PAGES if manual.blocks(page, language) and page.name != "recipes.md"]
    return pytest.mark.parametrize("doc", pages, ids=lambda page: page.name, indirect=True)


@pytest.fixture
def doc(request):
    """A page of the manual. Its test is skipped without the shared data, unless it needs only npm and the hub."""
    if request.param.name not in ("README.md", "meaning.md"):
        request.getfixturevalue("data")
    return request.param


@pytest.fixture
def files(tmp_path, monkeypatch, tiny, zero_shot, speech, publishers, site):
    """What the examples call their files, in the working folder and on the site."""
    named = {
        "dist": DIST,
        "photo.jpg": ASTRONAUT,
        "photos": DIST / "samples",
        "birds.tflite": DATA / goldens.MOBILENET,
        "yolox.onnx": DATA / "onnx/yolox/yolox_nano.onnx",
        "coco.txt": DATA / "onnx/yolox/coco_classes.txt",
        "my-export": DATA / "tflite/teachable_machine",
        "dance.mp4": DATA / "landmarks/video/pose_squats.mp4",
        "talk.wav": DIST / "samples/jfk.wav",
        "bark.wav": DATA / "audio/dog_bark.wav",
        "yamnet.tflite": DATA / sounds.YAMNET,
        "add.onnx": tiny / "free.onnx",
    }
    for name, path in named.items():
        (tmp_path / name).symlink_to(path)
        site.routes[f"/{name}{'/' * path.is_dir()}"] = path
    (tmp_path / "examples").mkdir()
    monkeypatch.chdir(tmp_path)


async def run_python(sources):
    scope = {}
    for source in sources:
        if waiting := eval(compile(source, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), scope):
            await waiting
    return scope


def check_readme(scope, printed):
    goldens.check_astronaut_face(scope["result"].to_dict())
    assert "class_name='face'" in printed


def check_python(scope, printed):
    assert printed.startswith("1\n0\ncpu ")  # The astronaut has a face, and the cup of coffee has none.
    assert re.search("cat|tabby", scope["results"][1].classes[0].class_name)
    assert "class_name='delivery'" in printed
    assert scope["outputs"]["sum"].tolist() == [[2, 2, 2]] * 2


def check_own_models(scope, printed):
    assert [len(scope[name].labels) for name in ("birds", "yolox")] == [1001, 80]
    lines = Path("my-export/labels.txt").read_text().splitlines()
    assert [f"{index} {name}" for index, name in enumerate(scope["mine"].labels)] == lines


def check_landmarks(scope, printed):
    assert printed.startswith("face [22")  # Her nose is at x = 224.
    assert scope["frame"].time == pytest.approx(12.8)
    assert Image.open("portrait.jpg").format == "JPEG"
    assert Image.open("anonymous.jpg").format == "JPEG"


def check_meaning(scope, printed):
    assert printed.split("\n")[:3] == ["refunds", "delivery", "billing []"]


def check_sound(scope, printed):
    assert sounds.words(scope["result"].text) == sounds.said("jfk.wav")
    assert re.search(r"00:00:00,\d{3} --> (.*\n)+Animal", printed)


PYTHON_CHECKS = {
    "meaning.md": check_meaning,
    "sound.md": check_sound,
    "landmarks.md": check_landmarks,
    "README.md": check_readme,
    "python.md": check_python,
    "own-models.md": check_own_models,
}
JAVASCRIPT_CHECKS = {
    "meaning.md": ["foundAndSaved"],
    "sound.md": ["heardAndStopped"],
    "javascript.md": ["classified", "drewTheVideo", "cutOut", "cachedTheRuntime", "added"],
}
"""For each block of a page, the function in test_manual.js that looks at what the block has done."""
PRINTED = {
    "list": "ObjectDetection.BlazeFace.TFLite",
    "run object-detection": r"9\d\.\d%  face",
    "run image-classification": r'chelsea.png", "classes": \[\{"className": "[^"]*(cat|tabby)',
    "run nl-classification": r"come.\n +\d+\.\d%  delivery",
    "inspect": "labels: 1001",
    "cache": "^ +0.0 MB  in ",
}


@pages_with("python")
async def test_python(files, doc, capsys):
    scope = await run_python(manual.blocks(doc, "python"))
    PYTHON_CHECKS[doc.name](scope, capsys.readouterr().out)


@pages_with("js")
def test_javascript(files, page, doc):
    page.run(scripts.addElements)
    for block, check in zip(manual.blocks(doc, "js"), JAVASCRIPT_CHECKS[doc.name], strict=True):
        assert page.run(block + getattr(scripts, check)) is True, check


@pages_with("sh")
def test_commands(files, doc, capsys):
    for line in "".join(manual.blocks(doc, "sh")).splitlines():
        if re.match("tasklib (run|list|inspect|cache)", line):
            assert main(shlex.split(line, comments=True)[1:]) == 0, line
            [expected] = [pattern for start, pattern in PRINTED.items() if line.startswith(f"tasklib {start}")]
            assert re.search(expected, capsys.readouterr().out), line


def test_the_readmes_page(browser, site):
    site.routes["/readme.html"] = manual.blocks(ROOT / "README.md", "html")[0].encode()
    browser.open(f"{site.url}/readme.html").run(WAIT, text='"className":"face"')


@pytest.mark.parametrize("name", ["script-tag.html", "worker.html"])
def test_example_pages(browser, site, name):
    site.routes["/examples/"] = ROOT / "examples"
    browser.open(f"{site.url}/examples/{name}").run(WAIT, text="Faces: 1")


def test_the_webcam_example(browser, site):
    site.routes["/examples/"] = ROOT / "examples"
    browser.open(f"{site.url}/examples/webcam.html").run(WAIT, text="is blurred")


@pytest.mark.heavy
def test_the_finger_counter(browser, site, publishers, data):
    """The camera shows the photo of two open hands."""
    camera = b"""<script>navigator.mediaDevices.getUserMedia = async () => {
        const image = await createImageBitmap(await (await fetch("/data/landmarks/hands.jpg")).blob());
        const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
        setInterval(() => canvas.getContext("2d").drawImage(image, 0, 0), 50);
        return canvas.captureStream();
    }</script>"""
    page = (ROOT / "examples/fingers.html").read_bytes() + camera
    site.routes |= {"/examples/": ROOT / "examples", "/examples/fingers.html": page}
    publishers.routes |= jsdelivr_routes("@pyscript/core@0.7.31")
    browser.open(f"{site.url}/examples/fingers.html").run(WAIT, text="Fingers: 10")


async def run_notebook(name):
    cells = json.loads((ROOT / "examples" / name).read_text())["cells"]
    return await run_python("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


async def test_the_notebooks(files, monkeypatch):
    monkeypatch.chdir("examples")
    goldens.check_astronaut_face((await run_notebook("notebook.ipynb"))["faces"].to_dict())
    assert (await run_notebook("teach.ipynb"))["verdict"].classes[0].class_name == "sport"


def test_the_headless_example():
    done = subprocess.run([sys.executable, ROOT / "examples/headless.py"], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "Faces: 1\n", done.stderr


@pytest.mark.parametrize("doc", manual.PAGES, ids=lambda page: page.name)
def test_tables_are_current_and_links_lead_somewhere(doc):
    assert doc.read_text() == manual.with_current_tables(doc)
    assert [
        link for link in re.findall(r"]\((?!https?:)([^)#]+)", doc.read_text()) if not (doc.parent / link).exists()
    ] == []
