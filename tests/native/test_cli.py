"""The command's inputs and outputs. tests/native/tflite/test_cli.py has its results."""

import json
import os
import pty
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import tasklib
from tests.support import goldens, tiny_models
from tests.support.pictures import ASTRONAUT
from tools.harness.downloads import DIST


def run(*arguments, stdin=b"", stderr=subprocess.PIPE):
    environment = os.environ | {"TASKLIB_CDN": str(DIST / "npm")}
    command = [sys.executable, "-m", "tasklib", *arguments]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, stderr=stderr, env=environment)


def test_a_folder_with_a_bad_file_drawn_and_as_json(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("a.jpg", "notes.txt", "._b.png"):
        (folder / name).write_text("no picture")
    shutil.copy(ASTRONAUT, folder / "b.PNG")
    done = run("run", "object-detection", "--model", "BlazeFace", folder, "--json", "--draw", tmp_path / "out.png")
    bad, good = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert bad["input"] == str(folder / "a.jpg")
    assert bad["error"]["name"] == "InputError"
    goldens.check_astronaut_face(good)
    assert [(path.name, Image.open(path).size) for path in tmp_path.glob("*.png")] == [("out-2.png", (512, 512))]


@pytest.mark.parametrize(
    ("inputs", "drawing"),
    [(["photos/cat-1.png"], "photos/cat-1.png"), (["photos"], "photos/cat.png"), (["photos"], "linked.png")],
)
def test_drawing_never_replaces_an_input(tmp_path, monkeypatch, inputs, drawing):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    photos = [shutil.copy(ASTRONAUT, tmp_path / f"photos/cat-{number}.png") for number in (1, 2)]
    (tmp_path / "linked-2.png").hardlink_to(photos[0])
    done = run("run", "object-detection", *inputs, "--model", "BlazeFace", "--draw", drawing)
    assert done.returncode == 2
    assert done.stdout == b""
    assert b"would overwrite the input" in done.stderr
    assert [path.read_bytes() for path in tmp_path.rglob("*.png")] == [ASTRONAUT.read_bytes()] * 3


def test_texts_on_standard_input(data):
    typed = "\ufeffthe best, most wonderful film\r\nawful \x1b[2J \u2028 awful\r\n".encode()
    lines = run("run", "nl-classification", "--model", data / goldens.REVIEWS, "--max-results", "1", stdin=typed).stdout
    assert [line.split()[-1] for line in lines.decode().splitlines()] == ["film", "Positive", "awful", "Negative"]
    assert b"\x1b" not in lines
    assert b"not UTF-8" in run("run", "nl-classification", stdin="é".encode("utf-16")).stderr


def test_a_table_of_no_inputs_has_the_columns_that_every_table_has(data):
    done = run("run", "nl-classification", "--model", data / goldens.REVIEWS, "--csv")
    assert done.returncode == 0
    assert done.stdout == b"input,error\r\n"


def test_a_passage_on_standard_input(tiny):
    flags = ["--model", tiny / "answerer.onnx", "--vocab", tiny / "vocab.txt", "--json"]
    done = run("run", "question-and-answer", "a?", *flags, stdin=b"the\nopen\nshut\n")
    assert json.loads(done.stdout)["answers"][0]["text"] == "open\nshut"


def write_lookup_model(folder, output, row_of):
    """Write a model.onnx that gives each token its row, and the vocab.txt of those tokens."""
    table = np.array(list(row_of.values()))
    tensors = [
        ("input_ids", "INT64", (1, -1), None),
        ("table", "FP32", table.shape, table),
        (output, "FP32", (1, -1, table.shape[1]), None),
    ]
    lookup = ("Gather", ["table", "input_ids"], [output])
    (folder / "model.onnx").write_bytes(tiny_models.onnx(tensors, [lookup], ["input_ids"], [output]))
    (folder / "vocab.txt").write_text("\n".join(row_of))


def test_entities_are_printed_and_given_as_json(tmp_path):
    tags = ["O", "B-PER", "I-PER", "B-LOC"]
    tag_of = {"[PAD]": "O", "[UNK]": "O", "[CLS]": "O", "[SEP]": "O", "Ada": "B-PER", "King": "I-PER", "Rome": "B-LOC"}
    logits_of = {token: [20 * (tag == its_tag) for tag in tags] for token, its_tag in tag_of.items()}
    write_lookup_model(tmp_path, "logits", logits_of)
    config = {"model_type": "bert", "id2label": dict(enumerate(tags))}  # It lacks the usual `vocab_size`.
    (tmp_path / "config.json").write_text(json.dumps(config))

    command = ["run", "entity-recognition", "Ada King saw Rome", "--model", tmp_path]
    entities = json.loads(run(*command, "--json").stdout)["entities"]
    found = [(it["className"], it["startIndex"], it["endIndex"]) for it in entities]
    assert found == [("PER", 0, 8), ("LOC", 13, 17)]
    _, person, place = run(*command).stdout.decode().splitlines()
    assert person.strip() == "100.0%  PER: Ada King"
    assert place.strip() == "100.0%  LOC: Rome"


def test_a_text_is_embedded(tmp_path):
    vector_of = {"[PAD]": (0, 0), "[UNK]": (1, 1), "[CLS]": (0, 0), "[SEP]": (0, 0), "open": (3, 0), "shut": (0, 4)}
    write_lookup_model(tmp_path, "last_hidden_state", vector_of)

    flags = ["--model", tmp_path / "model.onnx", "--vocab", tmp_path / "vocab.txt", "--pooling", "mean", "--json"]
    done = run("run", "text-embedding", "open shut", *flags)
    assert json.loads(done.stdout)["embedding"] == pytest.approx([3 / 5, 4 / 5])


def test_a_picture_is_embedded(tmp_path):
    mean_colour = "g (float[1, 4, 4, 3] x) => (float[1, 3] y) { y = ReduceMean <axes = [1, 2], keepdims = 0> (x) }"
    (tmp_path / "model.onnx").write_bytes(tiny_models.from_text(mean_colour))
    Image.new("RGB", (8, 8), (150, 200, 0)).save(tmp_path / "green.png")

    flags = ["--model", tmp_path / "model.onnx", "--mean", "0", "--std", "255", "--json"]
    done = run("run", "image-embedding", tmp_path / "green.png", *flags)
    assert json.loads(done.stdout)["embedding"] == pytest.approx([3 / 5, 4 / 5, 0])


def test_a_terminal_gets_a_progress_bar(site, data):
    ours, theirs = pty.openpty()
    model = f"{site.url}/data/{goldens.REVIEWS}"
    assert run("run", "nl-classification", "fine", "--model", model, stderr=theirs).returncode == 0
    assert b"[########################] 100% test_model" in os.read(ours, 1 << 16)


def test_list_and_version():
    assert run("--version").stdout.decode() == f"tasklib {tasklib.__version__}\n"
    listed = run("list", "super-resolution", "--runtime", "tfjs").stdout.decode().splitlines()
    assert [line.split()[0] for line in listed] == ["SuperResolution.Esrgan.TFJS", "SuperResolution.CustomModel.TFJS"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["list", "juggling"], 1),
        (["serve", "absent"], 1),
        (["run", "object-detection"], 2),
        (["run", "object-detection", "a.png", "--colour", "red"], 2),
        (["inspect", "absent.onnx"], 3),
        (["inspect", __file__], 4),
        (["run", "super-resolution", "a.png"], 5),
        (["convert", "a/b", "out"], 5),
    ],
)
def test_exit_codes(arguments, code):
    done = run(*arguments)
    assert done.returncode == code
    assert done.stdout == b""
    assert b"Traceback" not in done.stderr


def test_names_may_follow_an_option(tmp_path):
    done = run("vendor", tmp_path / "out", "--playground", "NoSuchModel")
    assert done.returncode == 1
    assert b"NoSuchModel" in done.stderr
