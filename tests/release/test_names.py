"""A program that follows the docs keeps working: their names, options and exit codes."""

import re
import subprocess

import pytest

import tasklib
from tasklib.cli import main
from tools.harness.downloads import DIST, ROOT

ENGINE_OPTIONS = "model file sha256 backend on_progress timeout num_threads version headers encoding"
PICTURE_OPTIONS = "labels mean std size resize channels activation"
CHOICE_OPTIONS = "max_results score_threshold allowlist denylist"
TASK_OPTIONS = {
    "image-classification": f"{PICTURE_OPTIONS} {CHOICE_OPTIONS}",
    "object-detection": f"{PICTURE_OPTIONS} {CHOICE_OPTIONS} box_format iou_threshold",
    "image-segmentation": f"{PICTURE_OPTIONS} legend colormap mask_size confidence",
    "super-resolution": "mean std channels tile_size refine",
    "nl-classification": f"labels vocab activation {CHOICE_OPTIONS}",
    "sentiment-detection": "labels vocab activation threshold toxicity_labels",
    "question-and-answer": "vocab max_results score_threshold",
}


def test_each_name_that_the_docs_show_is_there():
    text = "\n".join(path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    python = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    names = set(re.findall(r"\btasklib\.(?:sync\.)?(\w+)", python))
    assert {"load", "draw", "Index"} <= names
    assert [name for name in names if not hasattr(tasklib, name)] == []


@pytest.mark.slow
def test_typescript_keeps_its_parameters(tmp_path):
    for path in (DIST / "tasklib.d.mts", ROOT / "tests/release/use.mts"):
        (tmp_path / path.name).write_text(path.read_text())
    flags = ["--noEmit", "--strict", "--target", "es2022", "--module", "preserve"]
    done = subprocess.run([ROOT / "node_modules/.bin/tsc", *flags, "use.mts"], cwd=tmp_path, capture_output=True)
    assert done.stdout == b""
    assert done.returncode == 0


@pytest.mark.parametrize("task", TASK_OPTIONS)
async def test_load_knows_the_released_options(task):
    options = dict.fromkeys(f"{ENGINE_OPTIONS} {TASK_OPTIONS[task]}".split()) | {"model": "absent.onnx"}
    with pytest.raises(tasklib.DownloadError, match="absent.onnx"):  # An unknown option would be an InputError.
        await tasklib.load(task, **options)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["list"], 0),
        (["list", "juggling"], 1),
        (["inspect", "absent.onnx"], 3),
        (["inspect", __file__], 4),
        (["run", "super-resolution", "a.png"], 5),
    ],
)
def test_exit_codes(arguments, code):
    assert main(arguments) == code


def test_the_exit_code_of_wrong_usage():
    with pytest.raises(SystemExit, match="2"):
        main(["run", "juggling"])
