"""Libraries that would report to their makers are told not to, before they are imported."""

import json
import os
import subprocess
import sys

import pytest

from tools.harness.downloads import BUILD, ROOT


def switches_at_import(python, *arguments):
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    command = [python, ROOT / "tests/support/watch_imports.py", *arguments]
    return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def test_running_a_model(tiny):
    flags = ["--model", tiny / "answerer.onnx", "--vocab", tiny / "vocab.txt"]
    assert switches_at_import(sys.executable, "run", "question-and-answer", "a?", "b", *flags) == {"onnxruntime": "1"}


@pytest.mark.heavy
def test_converting(tmp_path):
    found = switches_at_import(BUILD / "venv-convert/bin/python", "convert", tmp_path, tmp_path / "out")
    assert found == {"onnxruntime": "1", "huggingface_hub": "1"}
