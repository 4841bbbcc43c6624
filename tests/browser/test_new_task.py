"""A new task reaches Python, the command line, the page and its types with no change to any of them."""

import json
import os
import subprocess
import sys

import pytest
from PIL import Image

from tests.support import toy_task
from tests.support.pages import BLANK, HELPERS
from tests.support.programs import PROGRAMS
from tests.support.scripts import Scripts
from tools.harness.downloads import BUILD

scripts = Scripts(__file__)

IN_PYTHON = (PROGRAMS / "caption_streams.py").read_text()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    toy_task.write_package(folder)
    toy_task.write_model(folder / "model")
    Image.new("RGB", (9, 9), "red").save(folder / "red.png")
    return folder


def python(folder, *arguments, **environment):
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=os.environ | environment, text=True)


def test_in_python_each_stream_has_its_own_memory_and_a_batch_has_none(folder):
    assert python(folder, "-c", IN_PYTHON) == "[1, 1, 2, 0, 0]\n"


def test_on_the_command_line(folder):
    words = "-m tasklib run caption hello red.png --model model --mean 0 --std 255 --threshold 0.25 --json"
    result = json.loads(python(folder, *words.split()))
    assert result["scores"] == [2, 0, 0]
    assert result["spots"][0]["className"] == "hello"
    assert result["spots"][0]["score"] == 0.25


def test_in_a_page(folder, browser, site):
    python(folder, "-m", "tasklib", "vendor", "out", "ONNX:backend=wasm", TASKLIB_CACHE=str(BUILD / "cache"))
    assert "scores: Float32Array;\n  data: Array<number>;" in (folder / "out/tasklib.d.ts").read_text()
    site.routes |= {"/toy/": folder, "/toy.html": BLANK + HELPERS + b'<script src="/toy/out/tasklib.js"></script>'}
    result, kind, frames, painted = browser.open(f"{site.url}/toy.html").run(scripts.useToyTask)
    assert result["scores"] == [2, 0, 0]
    assert kind == "Float32Array"
    assert result["data"] == [0]
    assert result["end"] == 2
    assert frames == [1, 1, 2, 0, 0]
    assert painted is True
