"""Embeddings, zero-shot labels and the index's command, on MiniLM."""

import json
import shutil

import pytest

import tasklib
from tasklib import InputError, ModelError
from tasklib.cli import main
from tasklib.formats.onnx import quantizes_as_it_runs
from tests.support.texts import DESKS


@pytest.fixture
def folder(zero_shot, tmp_path):
    """MiniLM with the files of sentence-transformers."""
    folder = shutil.copytree(zero_shot, tmp_path / "model", ignore=shutil.ignore_patterns("model.onnx"))
    (folder / "1_Pooling").mkdir()
    write(folder / "modules.json", [module("Transformer", ""), module("Pooling", "1_Pooling")])
    write(folder / "1_Pooling/config.json", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False})
    return folder


def module(kind, path):
    return {"path": path, "type": f"sentence_transformers.models.{kind}"}


def write(path, value):
    path.write_text(json.dumps(value))


async def embedding(text, model, role=None, **options):
    async with await tasklib.load("text-embedding", model, **options) as embedder:
        return (await embedder.predict(text, role=role)).embedding


async def test_pooling_and_prefixes_come_from_the_files_or_are_asked_for(folder, zero_shot):
    write(folder / "config_sentence_transformers.json", {"prompts": {"query": "find: "}})
    stated = await embedding("find: a cat", zero_shot, pooling="cls")
    assert await embedding("a cat", folder, "query") == pytest.approx(stated, abs=1e-6)
    assert await embedding("find: a cat", zero_shot, pooling="mean") @ stated < 0.9
    with pytest.raises(ModelError, match="`pooling`"):
        await tasklib.load("text-embedding", zero_shot)
    write(folder / "modules.json", [module("Pooling", "1_Pooling"), module("Dense", "2_Dense")])
    with pytest.raises(ModelError, match="needs a Dense module"):
        await tasklib.load("text-embedding", folder)


async def test_a_long_text_is_read_to_its_end(zero_shot, publishers):
    model, steps = await tasklib.load("text-embedding"), []
    start = "The river runs past the old mill. " * 80
    plain, ending, topic = await model.predict_batch([start, start + "Bake the cake. " * 60, "baking a cake"])
    assert ending.embedding @ topic.embedding > plain.embedding @ topic.embedding + 0.2
    await model.predict(start, on_progress=steps.append)
    assert steps[-1].loaded == steps[-1].total == 3


async def test_labels_with_meanings_several_at_once_and_none(zero_shot, publishers):
    model = await tasklib.load("nl-classification", "ZeroShot", labels=DESKS)
    tickets = {"You took my money twice.": "billing", "The package never came.": "delivery"}
    for text, desk in tickets.items():
        assert (await model.predict(text, allow_none=True)).classes[0].class_name == desk
    assert (await model.predict("Penguins huddle in winter.", allow_none=True)).classes == []
    both = await model.predict("My order is late, so refund me.", multi_label=True, score_threshold=0.5)
    assert {found.class_name for found in both.classes} == {"billing", "delivery"}
    with pytest.raises(InputError, match="a map from each to its description"):
        await model.predict("Hello", labels={"billing": []})


def test_the_index_command(zero_shot, publishers, tmp_path, capsys):
    def run(*words):
        status = main(["index", "text-embedding", str(tmp_path / "faq.index"), *words])
        return status, "".join(capsys.readouterr())

    assert run("add", "How do I get a refund?", "--label", "billing") == (0, "Added 1. The index holds 1.\n")
    run("add", "--label", "delivery", "When will my parcel come?", "Do you ship abroad?")
    assert "#0 How do I get a refund? (billing)" in run("search", "money back", "--max-results", "1")[1]
    assert json.loads(run("classify", "The courier lost it", "--json")[1])["classes"][0]["className"] == "delivery"
    assert run("remove", "2") == (0, "Removed 1. The index holds 2.\n")

    (tmp_path / "faq.index").write_text("my notes")
    assert run("add", "Hello") == (1, "tasklib: This is not a saved index. Pass the very bytes that `save` returned.\n")
    assert (tmp_path / "faq.index").read_text() == "my notes"


def test_an_int8_transformer_is_told_from_a_float_one(zero_shot, tiny):
    assert quantizes_as_it_runs((zero_shot / "onnx/model_quantized.onnx").read_bytes())
    assert not quantizes_as_it_runs((tiny / "answerer.onnx").read_bytes())
