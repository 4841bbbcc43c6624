"""ONNX's backends on CPython. Only OpenVINO needs no special hardware, so only it runs for real."""

import json
import subprocess

import numpy as np
import onnxruntime
import pytest

import tasklib
from tasklib import BackendError
from tests.support import tiny_models
from tests.support.pictures import ASTRONAUT
from tests.support.programs import PROGRAMS
from tools.harness.downloads import BUILD

OPENVINO = BUILD / "venv-openvino/bin/python"


@pytest.mark.parametrize(
    ("backend", "advice"),
    [
        ("cuda", 'pip install "onnxruntime-gpu'),
        ("directml", "pip install onnxruntime-directml"),
        ("openvino", "pip install onnxruntime-openvino"),
        ("coreml", "needs macOS"),
        ("webgpu", "What works here: cpu"),
    ],
)
async def test_a_missing_backend_names_its_package(tiny, backend, advice, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(BackendError, match=advice):
        await tasklib.open_session(tiny / "free.onnx", backend=backend)


@pytest.mark.filterwarnings("ignore:Specified provider")
async def test_a_backend_that_is_listed_but_does_not_start_is_refused(tiny, monkeypatch, capsys):
    """onnxruntime-gpu lists CUDA on any machine, and then takes the CPU."""
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    with pytest.raises(BackendError, match="would run on the CPU.*onnxruntime-gpu"):
        await tasklib.open_session(tiny / "free.onnx", backend="cuda")
    assert capsys.readouterr().out == ""


async def test_tflite_says_which_runtime_has_the_backend(tiny):
    with pytest.raises(BackendError, match="for ONNX models"):
        await tasklib.open_session(tiny / "arithmetic.tflite", backend="cuda")


def on_openvino(*arguments):
    return subprocess.run([OPENVINO, *arguments], capture_output=True, text=True)


@pytest.mark.heavy
def test_openvino_gives_the_numbers_of_the_cpu(data):
    done = on_openvino(PROGRAMS / "compare_backends.py", data / "onnx/yolox/yolox_nano.onnx", "openvino")
    outputs = json.loads(done.stdout)
    np.testing.assert_allclose(outputs["openvino"], outputs["cpu"], atol=1e-3)


@pytest.mark.heavy
def test_a_task_runs_on_openvino(data):
    model = ("--model", data / "onnx/yolox/yolox_nano.onnx", "--labels", data / "onnx/yolox/coco_classes.txt")
    done = on_openvino("-m", "tasklib", "run", "object-detection", ASTRONAUT, *model, "--backend", "openvino", "--json")
    assert json.loads(done.stdout)["objects"][0]["className"] == "person"


@pytest.mark.heavy
def test_a_model_that_openvino_leaves_to_the_cpu_is_refused(tmp_path):
    graph = "g (float[2, 2] x) => (float y) { y = Det (x) }"
    (tmp_path / "det.onnx").write_bytes(tiny_models.from_text(graph))
    done = on_openvino(PROGRAMS / "compare_backends.py", tmp_path / "det.onnx", "openvino")
    assert "BackendError: ONNX cannot run on 'openvino': it takes none" in done.stderr
