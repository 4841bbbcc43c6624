"""Checkpoints in a browser, and LiteRT.js on inputs of any length."""

import math

import pytest
from pytest_pyodide import run_in_pyodide

from tests.contracts import checkpoint as contract
from tests.support import checkpoints, oracle
from tests.support.pages import FIND_FACE
from tests.support.scripts import Scripts
from tests.support.tiny_tflite import tflite
from tools.harness.exports import checkpoint

scripts = Scripts(__file__)
FOLDER = "/hosts/checkpoint/steady/"


@run_in_pyodide
async def run_check(selenium, check, *arguments):
    from tests.contracts import checkpoint

    return await getattr(checkpoint, check)(*arguments)


@pytest.mark.parametrize("check", contract.CHECKS)
def test_contract(python, hosts, publishers, check):
    run_check(python, check, hosts)


@pytest.mark.heavy
async def test_each_family_and_head_is_that_of_transformers(python, site, publishers, tmp_path):
    errors = {}
    for name in oracle.TINY:
        site.routes[f"/{name}.tflite"] = await oracle.in_float(oracle.folder() / name, tmp_path / name)
        errors[name] = run_check(python, "largest_error", f"{site.url}/{name}.tflite", oracle.cases(name))
    assert {name: error for name, error in errors.items() if not error < 1e-3} == {}


@pytest.mark.slow
def test_distilbert_is_built_once(page, site, monkeypatch):
    monkeypatch.setattr(site, "has_etags", True)
    site.routes["/sst2/"] = checkpoint("sst2")
    first = page.run(scripts.classify, model="/sst2/")
    assert first["best"] == ["POSITIVE", "NEGATIVE", "POSITIVE"]
    assert first["last"]["loaded"] == (checkpoint("sst2") / "model.safetensors").stat().st_size
    assert first["cached"] is True
    site.routes["/sst2/"] = 503
    second = page.open(f"{site.url}/page.html").run(scripts.classify, model="/sst2/")
    assert second["best"] == first["best"]


@pytest.mark.core
@pytest.mark.parametrize("as_list", [True, False])
def test_files_that_a_user_dropped(page, hosts, as_list):
    best = page.run(scripts.classifyFiles, folder=FOLDER, names=list(checkpoints.files()), asList=as_list)
    assert best["className"] == "yes"
    assert best["score"] == pytest.approx(1 / (1 + math.exp(-1)))


def test_only_a_checkpoint_fetches_the_code_that_builds_one(page, site, hosts):
    page.run(FIND_FACE)
    assert [path for path in site.requests if "checkpoint" in path] == []
    page.run("await tasklib.load('nl-classification', folder)", folder=FOLDER)
    assert "/dist/pyodide/tasks-checkpoint.pack" in site.requests


def test_webgpu_is_refused(page, hosts):
    with pytest.raises(Exception, match="BackendError: .*checkpoint cannot run on 'webgpu'"):
        page.run(scripts.classify, model=FOLDER, options={"backend": "webgpu"})


def test_an_output_that_outgrows_its_declared_shape_is_not_overrun(page, site):
    tensors = [("x", "FP32", [1, -1], None), ("y", "FP32", [1, 1], None)]
    site.routes["/lying.tflite"] = tflite(tensors, [("ADD", ["x", "x"], ["y"])], ["x"], ["y"])
    lengths = [1, 50_000, 3, 1, 70_000]
    assert page.run(scripts.runAtLengths, url="/lying.tflite", lengths=lengths) == [[2] * length for length in lengths]
