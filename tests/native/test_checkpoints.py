"""Checkpoints on CPython: what is refused, how exact they are, and `convert --runtime TFLite`."""

import hashlib
import json
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

import tasklib
from tasklib.architectures.quantising import input_rotation, rotated
from tasklib.cli import main
from tasklib.conversion.to_tflite import convert
from tests.contracts import checkpoint as contract
from tests.contracts.checkpoint import largest_error, odds_of
from tests.support import checkpoints, oracle
from tests.support.checkpoints import files, safetensors, weights
from tools.harness import xquad
from tools.harness.exports import MINILM, checkpoint, hub_files

GOOD = files()["model.safetensors"]
WITHOUT_HEAD = {name: it for name, it in weights().items() if not name.startswith("classifier")}


@pytest.fixture
def saved(tmp_path):
    def save(contents):
        (folder := tmp_path / "checkpoint").mkdir(exist_ok=True)
        for name, data in contents.items():
            if data is not None:
                (folder / name).write_bytes(data)
        return folder

    return save


@pytest.fixture
def reviews(data):
    return [line.split("\t")[0] for line in (data / "eval/reviews/yelp_labelled.txt").read_text().splitlines()]


@pytest.fixture
def pictures(data):
    """Each photo, and its middle."""
    photos = [Image.open(path).convert("RGB") for path in sorted(data.glob("images/*.jpg"))]
    return [*photos, *(ImageOps.crop(photo, min(photo.size) // 4) for photo in photos)]


@pytest.mark.parametrize("check", contract.CHECKS)
async def test_contract(hosts, check):
    await getattr(contract, check)(hosts)


async def test_a_folder_is_built_again_after_more_training(saved):
    assert await odds_of(saved(files(odds=1))) == 1
    assert await odds_of(saved(files(odds=2))) == 2


async def test_its_file_stands_for_its_folder_and_has_the_hash(saved):
    path = saved(files(odds=1)) / "model.safetensors"
    assert await odds_of(path, sha256=hashlib.sha256(path.read_bytes()).hexdigest()) == 1


async def test_an_export_goes_first_unless_tflite_is_asked_for(saved):
    folder = saved(files(odds=1) | {"model.onnx": b"damaged"})
    assert await odds_of(folder, runtime="TFLite") == 1
    with pytest.raises(tasklib.ModelError, match="not a model"):
        await odds_of(folder)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (files(activation="silu"), 'sets activation "silu"'),
        (files(is_decoder=True), "sets is_decoder true"),
        (files(n_heads=3), "do not fit"),
        (files(n_layers=10**9), "lacks the weights transformer.layer.1"),
        (files(model_type="deberta", architectures=["DebertaModel"]), "DebertaModel.*tasklib convert"),
        (files(architectures=["DistilBertForMultipleChoice"]), "MultipleChoice.*tasklib convert"),
        (files(architectures=["DistilBertForQuestionAnswering"]), "Load it for question-and-answer"),
        (files() | {"vocab.txt": None}, "no tokenizer"),
        (files() | {"model.safetensors": safetensors(WITHOUT_HEAD)}, "lacks the weights classifier.weight"),
        (files() | {"model.safetensors": safetensors(weights() | {"lora_A": np.ones(2)})}, "no place for.*lora_A"),
        (files(odds=np.nan), "classifier.bias are not all numbers"),
        (files() | {"model.safetensors": GOOD[:-1]}, "cut off"),
        (files() | {"model.safetensors": GOOD[:50]}, "cut off"),
        (files() | {"model.safetensors": GOOD + b"!"}, "longer than its header"),
        (files() | {"model.safetensors": safetensors(weights(), shape=[10**12])}, "damaged"),
        (files() | {"model.safetensors": safetensors(weights(), dtype="I32")}, "Save the model in float"),
        (files() | {"model.safetensors": b"version https://git-lfs.github.com/spec/v1"}, "Git LFS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_is_refused(saved, contents, cause):
    with pytest.raises(tasklib.ModelError, match=cause):
        await odds_of(saved(contents))


async def test_pickled_weights_are_never_read(saved):
    with pytest.raises(tasklib.DownloadError, match="pickled"):
        await odds_of(saved(files() | {"model.safetensors": None, "pytorch_model.bin": b"PK"}))


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.integers(0, len(GOOD) // 2), st.sampled_from([b"", b"0", b"9", b"-", b"99999999999", b"\xff", b"]"]))
async def test_a_mutated_file_loads_or_is_refused_in_little_memory(saved, place, replacement):
    folder = saved(files() | {"model.safetensors": GOOD[:place] + replacement + GOOD[place + 1 :]})
    tracemalloc.start()
    with suppress(tasklib.ModelError):
        (await tasklib.load("nl-classification", folder)).close()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6


def test_converting_needs_no_pytorch_and_checks_the_users_texts(saved, tmp_path):
    (texts := tmp_path / "texts.txt").write_text("\ufeffgood film\r\n\r\nbad film\r\n???\r\n")
    command = ["convert", saved(files(odds=1)), out := tmp_path / "out", "--runtime", "tflite", "--check", texts]
    printed = subprocess.check_output([sys.executable, "-m", "tasklib", *command], text=True)
    assert "3 of 3 answers are the float model's" in printed
    assert sorted(path.name for path in out.iterdir()) == ["config.json", "model.tflite", "vocab.txt"]
    assert json.loads((out / "config.json").read_text()) == checkpoints.CONFIG
    assert main(["convert", str(saved({})), str(out), "--runtime", "TFLite"]) == 1


async def test_converting_names_a_damaged_config(saved, tmp_path):
    with pytest.raises(tasklib.ModelError, match="config.json is damaged"):
        await convert(str(saved(files() | {"config.json": b"{"})), tmp_path / "out", int8=True)


@pytest.mark.heavy
@pytest.mark.parametrize("name", oracle.TINY)
async def test_each_family_and_head_is_that_of_transformers(name, tmp_path):
    model = await oracle.in_float(oracle.folder() / name, tmp_path / "model.tflite")
    assert await largest_error(model, oracle.cases(name)) < 1e-4


@pytest.mark.heavy
@pytest.mark.parametrize("name", oracle.REAL)
async def test_real_weights_in_float_are_those_of_transformers(name, tmp_path):
    model = await oracle.in_float(checkpoint(name), tmp_path / "model.tflite")
    assert await largest_error(model, oracle.cases(f"real-{name}")) < 1e-3
    model.unlink()


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["nli", "minilm"])
async def test_a_checkpoint_classifies_by_any_labels(name):
    model = await tasklib.load("nl-classification", checkpoint(name), labels=["sport", "cooking", "politics"])
    texts = ["The striker scored twice in the final.", "Fry the onions in butter.", "The senate passed the bill."]
    assert [it.classes[0].class_name for it in await model.predict_batch(texts)] == list(model.labels)


@pytest.mark.heavy
@pytest.mark.parametrize("pooling", ["mean", "cls", "max"])
async def test_an_embedder_pools_as_it_is_asked_to(pooling):
    """The oracle is its float export on the hub."""
    export = hub_files(MINILM, "onnx/model.onnx") / "onnx/model.onnx"
    vectors = []
    for source in (checkpoint("minilm"), export):
        model = await tasklib.load("text-embedding", source, pooling=pooling, vocab=checkpoint("minilm") / "vocab.txt")
        vectors.append((await model.predict("The ferry leaves at nine.")).embedding)
    assert vectors[0] @ vectors[1] > 0.995


async def in_float_and_int8(name, inputs, folder):
    task = await convert(str(checkpoint(name)), folder, int8=False)
    models = [await tasklib.load(task, source, num_threads=1) for source in (folder, checkpoint(name))]
    return [await model.predict_batch(inputs) for model in models]


@pytest.mark.heavy
async def test_int8_changes_few_verdicts(reviews, tmp_path):
    exact, found = await in_float_and_int8("sst2", reviews, tmp_path)
    assert sum(a.classes[0].class_name != b.classes[0].class_name for a, b in zip(exact, found, strict=True)) <= 5


@pytest.mark.heavy
async def test_int8_answers_as_well(data, tmp_path):
    pairs, wanted = xquad.questions(every=8)
    results = await in_float_and_int8("squad", pairs, tmp_path)
    exact, found = (xquad.f1([result.answers[0].text for result in each], wanted) for each in results)
    assert found > exact - 0.5


@pytest.mark.heavy
@pytest.mark.parametrize(("name", "count"), [("minilm", 500), ("mpnet", 100)])
async def test_int8_embeds_every_text_alike(reviews, tmp_path, name, count):
    exact, found = await in_float_and_int8(name, reviews[:count], tmp_path)
    assert min(a.embedding @ b.embedding for a, b in zip(exact, found, strict=True)) >= 0.995


@pytest.mark.heavy
async def test_int8_embeds_every_picture_alike(pictures, tmp_path):
    exact, found = await in_float_and_int8("dinov2", pictures, tmp_path)
    assert min(a.embedding @ b.embedding for a, b in zip(exact, found, strict=True)) >= 0.995


@pytest.mark.heavy
async def test_int8_scores_pictures_alike(pictures, tmp_path):
    exact, found = await in_float_and_int8("vit", pictures, tmp_path)
    for a, b in zip(exact, found, strict=True):
        scores = {it.class_name: it.score for it in b.classes}
        assert scores[a.classes[0].class_name] == pytest.approx(a.classes[0].score, abs=0.05)


@settings(derandomize=True)
@given(st.integers(1, 200))
def test_rotating_both_sides_keeps_their_product(width):
    weight, x = np.random.default_rng(width).normal(size=(2, 3, width))
    matrix = input_rotation(width)
    turned = (x.reshape(-1, len(matrix)) @ matrix.T).reshape(x.shape)
    assert turned @ rotated(weight).T == pytest.approx(x @ weight.T)
