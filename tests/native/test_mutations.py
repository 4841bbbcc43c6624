"""Damaged models, by seeded mutation: our readers give a model or a `ModelError`, and nothing else."""

import json
import random
from contextlib import suppress
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tasklib import DownloadError, ModelError
from tasklib.core.recipe import Recipe
from tasklib.core.settings import Settings
from tasklib.downloads.load import Load
from tasklib.formats import bundle, ultralytics
from tasklib.formats.keras3 import as_keras2
from tasklib.formats.vocabulary import read_vocab
from tasklib.loading.sources import Source, read_model
from tasklib.processing.text.reader import tokenizer_of
from tasklib.processing.text.tokenizers.regex import RegexTokenizer
from tests.support import goldens, own_models
from tests.support.stand_ins import save_with_external_data
from tests.support.tiny_models import save_as_ort
from tools.harness.exports import hub_files

pytestmark = pytest.mark.slow

EXTREMES = [b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\0\0\0\x80", b"\1\0\0\0"]


def mutants(data, count):
    """Most changes fall near the ends, where the formats keep their structure."""
    choose = random.Random(8)
    for _ in range(count):
        mutant = bytearray(data)
        for _ in range(choose.choice([1, 2, 8])):
            reach = min(choose.choice([300, 3000, 30_000, len(data)]), len(data) - 4)
            at = choose.choice([start := choose.randrange(reach), len(data) - 4 - start]) & ~3
            mutant[at : at + 4] = choose.choice(
                [*EXTREMES, choose.randbytes(4), choose.randbytes(1) + data[at + 1 : at + 4]]
            )
        yield bytes(mutant[: choose.randrange(len(data))] if choose.random() < 0.1 else mutant)


async def refusals(sources):
    count = 0
    for source in sources:
        try:
            await read_model([Source(source)], Load(Settings()))
        except ModelError:
            count += 1
    return count


@pytest.mark.parametrize(
    "file", [goldens.MOBILENET, goldens.SSD, goldens.REVIEWS, own_models.MODEL_MAKER, own_models.LUMA_MODEL]
)
async def test_real_models(data, file):
    assert await refusals(mutants((data / file).read_bytes(), 300)) > 10


@pytest.mark.parametrize("name", ["yolo.onnx", "yolo.tflite", "tf2.tflite", "ort"])
async def test_small_models(name, tiny, tmp_path):
    save_as_ort(tiny / "free.onnx", tmp_path / "a.ort")
    model = (tmp_path / "a.ort").read_bytes() if name == "ort" else own_models.detectors()[name][0]
    assert await refusals(mutants(model, 3000)) > 100


def json_mutants(value, count):
    choose = random.Random(9)
    for _ in range(count):
        parent = mutant = json.loads(json.dumps(value))
        while True:
            key = choose.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (parent[key] and isinstance(parent[key], (dict, list))) or choose.random() < 0.2:
                break
            parent = parent[key]
        parent[key] = choose.choice([None, -1, 2**70, 1e400, "", "x", [], {}, [[]], [None], {"a": 1}, True])
        yield json.dumps(mutant).encode()


async def test_tfjs_and_hub_settings(tiny, tmp_path):
    (tmp_path / "weights.bin").write_bytes((tiny / "reshape-FP32/weights.bin").read_bytes())
    settings = {
        "size": {"shortest_edge": 8},
        "crop_pct": 0.9,
        "image_mean": [0.5],
        "image_std": [0.5],
        "rescale_factor": 1,
        "do_center_crop": True,
        "crop_size": {"width": 8, "height": 8},
        "do_pad": True,
        "pad_size": 8,
        "resample": 2,
        "image_processor_type": "DetrImageProcessor",
    }
    files = {
        "model.json": json.loads((tiny / "reshape-FP32/model.json").read_bytes()),
        "config.json": {
            "id2label": {"0": "a"},
            "max_position_embeddings": 9,
            "model_type": "vit",
            "architectures": ["A"],
            "num_channels": 3,
        },
        "preprocessor_config.json": settings,
    }
    for name, value in files.items():
        refused = 0
        for mutant in json_mutants(value, 400):
            (tmp_path / name).write_bytes(mutant)
            with suppress(DownloadError):  # It may now name a shard that is not there.
                refused += await refusals([tmp_path])
        assert refused > 10
        (tmp_path / name).write_text(json.dumps(value))


def test_a_bundle_and_its_mesh(data):
    with ZipFile(data / "models/face_landmarker.task") as real, ZipFile(small := BytesIO(), "w") as archive:
        for name in real.namelist():
            archive.writestr(name, real.read(name)[:200])
        mesh = real.read("geometry_pipeline_metadata_landmarks.binarypb")
    for read, whole, count in ((bundle.read_bundle, small.getvalue(), 2000), (bundle.mesh_edges, mesh, 100)):
        refused = 0
        for mutant in mutants(whole, count):
            try:
                read(mutant)
            except ModelError:
                refused += 1
        assert refused > 10


def test_keras_3(tiny):
    described = json.loads((tiny / "colours/model.json").read_bytes())
    [first, *_] = layers = described["modelTopology"]["config"]["layers"]
    first["config"]["batch_shape"] = first["config"].pop("batch_input_shape")
    layers[1]["inbound_nodes"] = [{"args": [{"config": {"keras_history": ["pixels", 0, 0]}}]}]
    outcomes = set()
    for mutant in json_mutants(described, 2000):
        try:
            outcomes.add(type(as_keras2(json.loads(mutant))))
        except ModelError:
            outcomes.add(ModelError)
    assert outcomes == {dict, ModelError}


def test_ultralytics_metadata_yaml():
    text = b"description: A model\ntask: pose\nimgsz:\n- 96\n- 96\nnames:\n  0: 'a'\n  1: b\nkpt_shape:\n- 17\n- 3\n"
    outcomes = set()
    for mutant in mutants(text, 3000):
        try:
            outcomes.add(type(ultralytics.read_file(mutant)))
        except ModelError:
            outcomes.add(ModelError)
    assert outcomes == {Recipe, ModelError}


async def test_a_model_with_external_data(tmp_path):
    path = save_with_external_data(tmp_path / "model.onnx")
    refused = 0
    for mutant in mutants(path.read_bytes(), 1500):
        path.write_bytes(mutant)
        with suppress(DownloadError):  # It may now name a file that is not there.
            refused += await refusals([path])
    assert refused > 100


def test_tokenizer_files(zero_shot):
    described = json.loads((zero_shot / "tokenizer.json").read_bytes())
    described["model"]["vocab"] = {"a": 1, "##b": 2}
    outcomes = set()
    for mutant in json_mutants(described, 3000):
        try:
            outcomes.add(type(tokenizer_of(read_vocab(mutant)).encode("ab [SEP] c")))
        except ModelError:
            outcomes.add(ModelError)
    assert outcomes == {list, ModelError}


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("FacebookAI/roberta-base", {"vocab": {"a": 0, "b": 1, "ab": 2, "Ġ": 3}, "merges": ["a b"]}),
        ("google-t5/t5-small", {"vocab": [["a", -1], ["b", -2], ["<unk>", 0], ["▁ab", -2]]}),
    ],
)
def test_tokenizer_files_with_stages(name, model):
    described = json.loads((hub_files(name, "tokenizer.json") / "tokenizer.json").read_bytes())
    described |= {"model": described["model"] | model, "added_tokens": described["added_tokens"][:2]}
    outcomes = set()
    for mutant in json_mutants(described, 600):
        try:
            outcomes.add(type(tokenizer_of(read_vocab(mutant)).encode("ab </s> ﬁ c")))
        except ModelError:
            outcomes.add(ModelError)
    assert outcomes == {list, ModelError}


async def test_a_packed_file_cannot_expand_without_limit():
    with ZipFile(bomb := BytesIO(own_models.detectors()["tf1.tflite"][0]), "a", ZIP_DEFLATED) as archive:
        archive.writestr("metadata.json", bytes(100 << 20))
    with pytest.raises(ModelError, match="over 16 MB"):
        await read_model([Source(bomb.getvalue())], Load(Settings()))


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|a)*b", "a+a+a+a+b", r"(\w*)\1x", "[a" * 500])
def test_a_pattern_that_could_backtrack_is_refused(pattern):
    with pytest.raises(ModelError, match="pattern"):
        RegexTokenizer({}, pattern)
