"""Each built-in model whose weights are to be had, through `load`, on both hosts. A loopback server plays its host."""

import pytest

import tasklib
from tasklib.checking import samples
from tests.support.catalog import on_the_hub
from tests.support.entries import RUNS
from tests.support.scripts import Scripts
from tools.harness.loopback import DATA

scripts = Scripts(__file__)


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    samples.write_photos(folder := tmp_path_factory.mktemp("photos"), [run.entry for run in RUNS])
    return folder


def name_of(entry, publishers):
    """A model that also has an export is asked for as most people do, and the hub refuses that export."""
    task, model, _ = entry.name.split(".")
    export = getattr(getattr(getattr(tasklib, task), model), "ONNX", None)
    if not (entry._is_built and export):
        return entry.name
    publishers.routes[on_the_hub(export) + export._variants[0].mirrors[0].file] = 403
    return None if export is tasklib.list_models(entry.task)[0] else model


@pytest.mark.usefixtures("zero_shot", "speech")  # They download before the stand-in takes the hub's name.
@pytest.mark.parametrize(
    "run", [pytest.param(run, id=run.entry.name, marks=[pytest.mark.heavy] * run.is_heavy) for run in RUNS]
)
async def test_it_gives_the_answer_that_anyone_would(request, site, publishers, photos, run):
    if run.files and run.files().is_relative_to(DATA):
        request.getfixturevalue("data")
    page = request.getfixturevalue("page" if run.is_heavy else "warm")  # A page never gives its memory back.
    entry, sample, site.routes["/photos/"] = run.entry, samples.sample_for(run.entry), photos
    options, name = run.serve(publishers), name_of(entry, publishers)
    inputs, others = sample.inputs("/photos/"), sample.other_inputs("/photos/")
    asked = {"task": entry.task, "name": name, "options": options | dict(sample.options)}
    assert sample.is_right(page.run(scripts.answer, **asked, inputs=inputs, others=others), photos)
    if entry.runtime != "TFJS":
        async with await tasklib.load(entry.task, name, num_threads=1, **options) as model:
            assert sample.is_right(await samples.answer_of(model, sample, photos), photos)
