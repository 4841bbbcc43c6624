"""The recipes of the manual, each saved as a file and run as it is."""

import runpy
import shutil
import subprocess
import sys

import pandas
import pytest
from fastapi.testclient import TestClient

from tasklib.interpreter.tools import esbuild
from tests.support import manual
from tests.support.pictures import ASTRONAUT
from tests.support.programs import PROGRAMS
from tests.support.scripts import Scripts
from tools.harness.downloads import BUILD, DIST, ROOT, npm_package

scripts = Scripts(__file__)

PAGE = ROOT / "docs/recipes.md"
TO_PANDAS, SERVICE, PROCESSES, RAY, DASK, SERVER = manual.blocks(PAGE, "python")
CLUSTERS = BUILD / "venv-clusters/bin/python"
APP = (PROGRAMS / "react_app.js").read_text()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a script beside a folder with one whole photo and one that is cut off."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TASKLIB_CDN", str(DIST / "npm"))
    (tmp_path / "dist/samples").mkdir(parents=True)
    shutil.copy(ASTRONAUT, "dist/samples/whole.png")
    (tmp_path / "dist/samples/cut.png").write_bytes(ASTRONAUT.read_bytes()[:5000])

    def run_script(source, python=sys.executable):
        (tmp_path / "script.py").write_text(source)
        done = subprocess.run([python, "script.py"], capture_output=True, text=True, timeout=100)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run_script


def test_a_folder_to_pandas(run):
    run(TO_PANDAS)
    cut, whole = pandas.read_csv("faces.csv").itertuples()
    assert "truncated" in cut.error
    assert whole.file == "whole.png"
    assert whole.class_name == "face"


def test_a_fastapi_service(run):
    run(SERVICE)
    with TestClient(runpy.run_path("script.py")["app"]) as client:
        [face] = client.post("/faces", content=ASTRONAUT.read_bytes()).json()["objects"]
        assert face["class_name"] == "face"
        assert len(face["points"]) == 6
        assert client.post("/faces", content=b"dist/samples/whole.png").status_code == 422


def test_processes(run):
    cut, whole = run(PROCESSES).splitlines()
    assert "truncated" in cut
    assert whole == "whole.png 1"


@pytest.mark.heavy
def test_ray_data(run, tmp_path, monkeypatch):
    """It is set up as the recipe advises, so that it stays on this machine."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    run(RAY, CLUSTERS)
    cut, whole = pandas.concat(map(pandas.read_csv, (tmp_path / "faces").iterdir())).sort_values("path").itertuples()
    assert "truncated" in cut.error
    assert whole.faces == 1


@pytest.mark.heavy
def test_dask(run):
    cut, whole = run(DASK, CLUSTERS).splitlines()
    assert "truncated" in cut
    assert "'file': 'whole.png', 'class_name': 'face'" in whole


def test_a_server(run, kserve, data):
    """KServe stands in for Triton, whose protocol it speaks."""
    shutil.copy(data / "onnx/yolox/coco_classes.txt", "coco.txt")
    cut, whole = run(SERVER.replace("http://localhost:8000/v2/models", kserve)).splitlines()
    assert "truncated" in cut
    assert "'class_name': 'person'" in whole


def test_a_react_hook_under_strict_mode(page, site, tmp_path):
    (tmp_path / "node_modules").mkdir()
    for package in ("react@19.1.0", "react-dom@19.1.0", "scheduler@0.26.0"):
        shutil.copytree(npm_package(package), tmp_path / "node_modules" / package.partition("@")[0])
    (tmp_path / "hook.js").write_text(manual.blocks(PAGE, "js")[0].replace('"tasklib"', '"/dist/tasklib.mjs"'))
    (tmp_path / "app.js").write_text(APP)
    esbuild(tmp_path / "app.js", "--bundle", "--format=esm", "--external:/dist/*", f"--outfile={tmp_path}/out.js")
    site.routes["/out.js"] = tmp_path / "out.js"
    after = page.run(scripts.mountAndUnmount)
    assert after.startswith("ModelError: The model is closed")
