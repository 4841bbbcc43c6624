import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import goldens
from tests.support.goldens import DEEPLAB, MOBILENET, REVIEWS, SSD
from tools.harness.downloads import DIST


def tasklib(*arguments):
    command = [Path(sys.executable).with_name("tasklib"), *arguments]
    environment = os.environ | {"TASKLIB_CDN": str(DIST / "npm")}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


@pytest.mark.parametrize("model", [SSD, DEEPLAB, REVIEWS])
def test_json_is_a_line_for_each_input(data, model):
    case = goldens.first_case(model)
    source = case["input"].get("text") or data / "images" / case["input"]["image"]
    flags = {SSD: ["--max-results", "4"], REVIEWS: ["--no-lowercase"]}.get(model, [])
    done = tasklib("run", goldens.task_of(case), source, source, "--model", data / model, "--json", *flags)
    assert done.returncode == 0
    first, second = map(json.loads, done.stdout.splitlines())
    goldens.check(case, first)
    assert second == first


@pytest.mark.parametrize(
    ("task", "model", "source", "line"),
    [
        ("image-classification", MOBILENET, "burger.jpg", "%  cheeseburger"),
        ("image-segmentation", DEEPLAB, "segmentation_input_rotation0.jpg", "%  horse"),
        ("sentiment-detection", REVIEWS, None, " 81.3%  Negative: yes"),
    ],
)
def test_results_for_people(data, task, model, source, line):
    done = tasklib(
        "run",
        task,
        data / "images" / source if source else "What a waste of my time.",
        "--model",
        data / model,
        *([] if source else ["--no-lowercase"]),
    )
    assert line in done.stdout
    assert len(done.stdout.splitlines()) <= 6


def test_one_bad_input_loses_no_other():
    done = tasklib(
        "run",
        "object-detection",
        "absent.jpg",
        DIST / "samples/astronaut.png",
        "--model",
        "BlazeFace",
        "--json",
    )
    failure, result = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert failure["error"]["name"] == "InputError"
    goldens.check_astronaut_face(result)
    assert "absent.jpg" in done.stderr


def test_errors_name_flags_and_show_no_traceback(data):
    done = tasklib("run", "image-classification", "a.jpg", "--model", data / MOBILENET.replace("metadata", "default"))
    assert done.returncode == 4
    assert done.stdout == ""
    assert "Pass --labels, --mean and --std" in done.stderr
    assert "Traceback" not in done.stderr
    assert tasklib("run", "juggling", "a.jpg").returncode == 2
