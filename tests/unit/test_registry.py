import subprocess
import sys

import pytest

import tasklib
from tasklib import Runtime, Task
from tests.support.programs import PROGRAMS


def test_every_entry_is_in_the_index_under_its_name():
    for entry in tasklib.list_models():
        task, model, runtime = entry.name.split(".")
        assert getattr(getattr(getattr(tasklib, task), model), runtime) is entry
        assert entry.task == Task(task)
        assert entry.runtime == Runtime(runtime)


def test_filtering():
    names = {entry.name for entry in tasklib.list_models("object-detection", Runtime.TFLITE)}
    assert {f"ObjectDetection.{model}.TFLite" for model in ("CocoSsd", "BlazeFace", "CustomModel")} <= names
    assert all(name.startswith("ObjectDetection.") and name.endswith(".TFLite") for name in names)
    assert {entry.task for entry in tasklib.list_models(runtime="tflite")} == set(Task) - {Task.SPEECH_RECOGNITION}


async def test_unknown_names_list_the_known_ones():
    with pytest.raises(tasklib.InputError, match="'juggling' is not a task. Choose image-classification, "):
        await tasklib.load("juggling")
    with pytest.raises(tasklib.InputError, match="'torch' is not a runtime. Choose TFLite, "):
        tasklib.list_models(runtime="torch")


def test_importing_loads_no_runtime_and_no_pillow():
    assert subprocess.check_output([sys.executable, PROGRAMS / "heavy_imports.py"], text=True).strip() == "[]"
