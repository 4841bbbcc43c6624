"""What users stored still opens, whole. Each fixture is written here from its format's description.

The browser's cache is in tests/browser/test_downloads.py, and an index's file in tests/unit/test_index.py.
"""

import hashlib
import json

import pytest

import tasklib
from tasklib.cli import main
from tests.support import faults, tiny_models
from tests.support.pictures import ASTRONAUT
from tests.support.stand_ins import red_classifier
from tools.harness.downloads import BUILD

OFFLINE = "http://127.0.0.1:9/pets/"
CONFIG = {"model_type": "vit", "id2label": {"0": "cat", "1": "dog"}}
PREPROCESSOR = {"image_mean": [0, 0, 0], "image_std": [1, 1, 1], "rescale_factor": 1 / 255}
MEAN_COLOUR = "g (float[1, 4, 4, 3] x) => (float[1, 3] y) { y = ReduceMean <axes = [1, 2], keepdims = 0> (x) }"
ABSENT = dict.fromkeys(["onnx/model_quantized.onnx", "onnx/model.onnx"], b"")


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def write_layout_1(cache, files, folder=OFFLINE):
    """An entry is named after its URL's hash, and holds a line of JSON and then its bytes. An absent file has none."""
    (cache / "v1").mkdir()
    for name, data in files.items():
        head = {"url": folder + name, "sha256": sha256(data), "validators": {"If-None-Match": '"1"'} if data else {}}
        (cache / "v1" / sha256(head["url"].encode())).write_bytes(json.dumps(head).encode() + b"\n" + data)


async def best_class(model, **options):
    loaded = await tasklib.load("image-classification", model, **options)
    return (await loaded.predict(ASTRONAUT)).classes[0].class_name


async def test_a_cached_folder_opens_offline(cache):
    files = {
        "config.json": json.dumps(CONFIG).encode(),
        "model.onnx": red_classifier("Identity"),
        "preprocessor_config.json": json.dumps(PREPROCESSOR).encode(),
    }
    write_layout_1(cache, files | ABSENT)
    assert await tasklib.list_cache() == [tasklib.CachedFile(OFFLINE + name, len(data)) for name, data in files.items()]
    assert await best_class(OFFLINE) == "dog"


async def test_a_cached_picture_model_that_was_taken_for_a_text_model(cache):
    """Its preprocessor_config.json was never asked for, so offline that is not to be had."""
    config = json.dumps(CONFIG | {"model_type": "beit", "vocab_size": 8192}).encode()
    absent = ABSENT | dict.fromkeys(["tokenizer.json", "tokenizer_config.json", "vocab.txt"], b"")
    write_layout_1(cache, {"config.json": config, "model.onnx": red_classifier("Identity"), **absent})
    assert await best_class(OFFLINE, mean=0, std=255) == "dog"


@pytest.mark.parametrize(
    "folder",
    [
        "distilbert-base-cased-distilled-squad/resolve/bdbb0a5e9c617c3c7ea9f3cbaf2be3ad871bcd7d",
        "distilbert-base-cased-distilled-squad/resolve/main",
    ],
)
async def test_a_built_in_model_that_was_cached_before_it_had_a_hash(cache, tiny, publishers, folder):
    files = {
        "config.json": b'{"vocab_size": 1}',
        "onnx/model_quantized.onnx": (tiny / "answerer.onnx").read_bytes(),
        "vocab.txt": (tiny / "vocab.txt").read_bytes(),
    }
    absent = dict.fromkeys(["tokenizer.json", "tokenizer_config.json"], b"")
    write_layout_1(cache, files | absent, f"https://huggingface.co/Xenova/{folder}/")
    publishers.routes["huggingface.co/"] = faults.hang_up
    model = await tasklib.load("question-and-answer", "DistilBert")
    assert (await model.predict("a?", "the open cafe shut, x")).answers[0].text == "open cafe shut"


async def test_a_default_that_was_cached_from_its_branch(cache, publishers):
    files = {
        "config.json": b'{"model_type": "dinov2"}',
        "onnx/model_quantized.onnx": tiny_models.from_text(MEAN_COLOUR),
        "preprocessor_config.json": json.dumps(PREPROCESSOR).encode(),
    }
    write_layout_1(cache, files, "https://huggingface.co/Xenova/dinov2-small/resolve/main/")
    publishers.routes["huggingface.co/"] = faults.hang_up
    model = await tasklib.load("image-embedding")
    assert len((await model.predict(ASTRONAUT)).embedding) == 3
    assert await model.cached


@pytest.mark.slow
def test_a_vendored_folder_of_format_1_is_written_again(cache, tmp_path):
    ours = {"tasklib.js": b"// An earlier build.", "pyodide/gone.pack": b"A file that no build has now."}
    (tmp_path / "pyodide").mkdir()
    for name, data in {**ours, "mine.txt": b"kept"}.items():
        (tmp_path / name).write_bytes(data)
    hashes = {name: sha256(data) for name, data in ours.items()}
    (tmp_path / "hashes.json").write_text(json.dumps({"format": 1, "sha256": hashes}))
    (cache / "tools").symlink_to(BUILD / "cache/tools")
    assert main(["vendor", str(tmp_path), "BlazeFace"]) == 0
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {*json.loads((tmp_path / "hashes.json").read_text())["sha256"], "hashes.json", "mine.txt"}
    assert "pyodide/gone.pack" not in files


@pytest.mark.parametrize("network", ["onnx/model.onnx", "onnx/model_quantized.onnx"])
async def test_a_converted_folder(tmp_path, network):
    (tmp_path / "onnx").mkdir()
    (tmp_path / network).write_bytes(red_classifier("Identity"))
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(PREPROCESSOR))
    assert await best_class(tmp_path) == "dog"
