"""Task x runtime x backend x page and worker."""

import pytest

from tests.support import matrix, own_models, pictures
from tests.support.cells import DEEPLAB_TFJS, cells, check_cell, face
from tests.support.scripts import Scripts

scripts = Scripts(__file__)

NEED_NO_DATA = ("topic", "meaning", "sharper")


@pytest.fixture
def inputs(request, row, site, zero_shot, publishers):
    site.routes["/face.png"] = pictures.saved(face().resize((48, 48)), "PNG")
    if row.check not in NEED_NO_DATA:
        publishers.routes[DEEPLAB_TFJS] = request.getfixturevalue("data") / "tfjs/deeplab_pascal"
        site.routes["/pair.png"] = pictures.saved(own_models.published_pair()[0], "PNG")


@cells(matrix.ROWS, on_gpu=False)
def test_a_real_model(request, warm_page, inputs, row, backend):
    check_cell(warm_page, row, backend, f"{request.getfixturevalue('kserve')}/" if row.runtime == "Remote" else "")


@pytest.mark.parametrize(
    ("task", "model", "backend"),
    [
        ("image-classification", "colours/", "webgl"),
        ("image-classification", "colours/", "webgpu"),
        ("image-classification", "one_logit.onnx", "webgpu"),
        ("super-resolution", "doubler.tflite", "webgpu"),
        ("super-resolution", "doubler.onnx", "webgpu"),
    ],
)
def test_a_tiny_graph_gives_on_the_gpu_what_it_gives_on_the_cpu(warm_page, tiny, site, task, model, backend):
    site.routes["/small.png"] = pictures.saved(face().resize((64, 48)), "PNG")
    labels = {"colours/": ["red", "green", "blue"], "one_logit.onnx": ["cat", "dog"]}
    on_gpu, on_cpu = warm_page.run(
        scripts.compareBackends,
        task=task,
        model=model,
        backend=backend,
        labels=labels.get(model),
    )
    assert len(on_cpu) > 1
    assert on_gpu == pytest.approx(on_cpu, abs=1e-3)


@pytest.mark.heavy
@cells(matrix.ROWS, on_gpu=True)
def test_a_real_model_on_the_gpu(warm, inputs, row, backend):
    """The GPU is software, on which one picture can take a minute."""
    check_cell(warm, row, backend)
