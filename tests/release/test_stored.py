"""What users stored still opens, whole. Each fixture is written here from its format's description.

The browser's cache is in tests/browser/test_downloads.py, and an index's file in tests/unit/test_index.py.
"""

import hashlib
import json

import pytest

import tasklib
from tasklib.cli import main
from tests.support.pictures import ASTRONAUT
from tests.support.stand_ins import red_classifier
from tools.harness.downloads import BUILD

OFFLINE = "http://127.0.0.1:9/pets/"
CONFIG = {"model_type": "vit", "id2label": {"0": "cat", "1": "dog"}}
PREPROCESSOR = {"image_mean": [0, 0, 0], "image_std": [1, 1, 1], "rescale_factor": 1 / 255}
ABSENT = dict.fromkeys(["onnx/model_quantized.onnx", "onnx/model.onnx"], b"")


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def write_layout_1(cache, files):
    """An entry is named after its URL's hash, and holds a line of JSON and then its bytes. An absent file has none."""
    (cache / "v1").mkdir()
    for name, data in files.items():
        head = {"url": OFFLINE + name, "sha256": sha256(data), "validators": {"If-None-Match": '"1"'} if data else {}}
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
