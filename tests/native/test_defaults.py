"""What `load(task)` gives: its pins, its answers, and what it does where the hub refuses an export."""

import re
import sys

import pytest

import tasklib
from tasklib.core.settings import Settings
from tasklib.downloads.pins import pinned_hash
from tests.support import faults
from tests.support.catalog import on_the_hub
from tests.support.pictures import ASTRONAUT
from tools.harness import xquad
from tools.harness.exports import checkpoint

EXPORT, CHECKPOINT = map(on_the_hub, (tasklib.ImageEmbedding.DinoV2.ONNX, tasklib.ImageEmbedding.DinoV2.TFLite))
FACT = "The river runs past the old mill. The vault was opened by Marisol Quintero Vega in 1987."


@pytest.mark.parametrize("task", tasklib.Task)
def test_every_file_of_a_default_has_a_hash_and_no_branch(task):
    variant, settings = tasklib.list_models(task)[0]._variants[0], Settings()
    for source in (*variant.sources(settings), *variant.part_sources(settings).values()):
        address = source.address(settings)
        assert source.sha256 or pinned_hash(address)
        assert "huggingface.co" not in address or re.search("/resolve/[0-9a-f]{40}/", address)


# These four ask the real hub, or the mirror of it that the machine has.


@pytest.mark.heavy
async def test_sentiment(data):
    lines = (data / "eval/reviews/yelp_labelled.txt").read_text().splitlines()[::4]
    texts, labels = zip(*(line.split("\t") for line in lines), strict=True)
    model = await tasklib.load("sentiment-detection", num_threads=1)
    assert model.labels == ("negative", "positive")
    praise, *results = await model.predict_batch(["Great product, works perfectly, I love it.", *texts])
    assert praise.sentiment_labels["positive"].result is True
    verdicts = [result.sentiment_labels["positive"].result for result in results]
    assert sum(verdict == int(label) for verdict, label in zip(verdicts, labels, strict=True)) > 0.9 * len(lines)


@pytest.mark.heavy
async def test_questions(data):
    model = await tasklib.load("question-and-answer", num_threads=1)
    assert (await model.predict("Who opened the vault?", FACT)).answers[0].text == "Marisol Quintero Vega"
    questions, passages = zip(*xquad.questions(every=24)[0], strict=True)
    mismatched = list(zip(questions, [*passages[25:], *passages[:25]], strict=True))
    assert sum(bool(result.answers) for result in await model.predict_batch(mismatched)) <= 2
    assert (await model.predict(*mismatched[0], allow_none=False)).answers


@pytest.mark.heavy
async def test_entities():
    model = await tasklib.load("entity-recognition", num_threads=1)
    found = [
        (it.text, it.class_name) for it in (await model.predict("My name is Wolfgang and I live in Berlin")).entities
    ]
    assert found == [("Wolfgang", "PER"), ("Berlin", "LOC")]


@pytest.mark.heavy
async def test_picture_embeddings(data):
    model = await tasklib.load("image-embedding", num_threads=1)
    burger, crop, pets = await model.predict_batch(
        [data / f"images/{name}.jpg" for name in ("burger", "burger_crop", "cats_and_dogs")]
    )
    assert burger.embedding @ crop.embedding > burger.embedding @ pets.embedding + 0.3


@pytest.mark.heavy
@pytest.mark.parametrize(("name", "declines"), [("squad2", True), ("squad", False)])
async def test_a_users_own_model_gives_no_answer_if_it_was_trained_so(name, declines):
    model = await tasklib.load("question-and-answer", checkpoint(name), num_threads=1)
    assert ((await model.predict("What is Peru's capital?", FACT)).answers == []) is declines


@pytest.fixture
def hub(publishers):
    publishers.routes[CHECKPOINT] = checkpoint("dinov2")
    return publishers


async def embedding(*name, **options):
    async with await tasklib.load("image-embedding", *name, **options) as model:
        assert await model.cached
        return (await model.predict(ASTRONAUT)).embedding.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("status", [401, 403, 404])
async def test_a_refused_export_is_built_from_the_checkpoint_once(hub, status):
    hub.routes[EXPORT], reports = status, []
    first = await embedding(on_progress=reports.append)
    size = (checkpoint("dinov2") / "model.safetensors").stat().st_size
    assert {it.total for it in reports if it.file.endswith("model.safetensors")} == {size}
    hub.requests.clear()
    assert await embedding() == first
    assert hub.requests == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "name", "options"),
    [
        (503, None, {}),
        (429, None, {}),
        (faults.hang_up, None, {}),
        (b"{}", None, {}),
        (403, None, {"runtime": "ONNX"}),
        (403, "DinoV2.ONNX", {}),
        (403, None, {"file": "onnx/model.onnx"}),
    ],
)
async def test_what_is_no_reason_to_fall_back(hub, answer, name, options):
    hub.routes[EXPORT] = answer
    with pytest.raises(tasklib.DownloadError):
        await embedding(name, **options)
    assert [path for path in hub.requests if path.startswith(CHECKPOINT)] == []


@pytest.mark.slow
async def test_without_onnxruntime_the_checkpoint_serves(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert await embedding() == await embedding(runtime="TFLite")


@pytest.mark.slow
async def test_an_index_from_the_export_opens_with_the_checkpoint(zero_shot, publishers):
    publishers.routes[on_the_hub(tasklib.TextEmbedding.MiniLM.TFLite)] = checkpoint("minilm")
    index = tasklib.Index(await tasklib.load("text-embedding"))
    await index.add(["The parcel is late.", "I want a refund."])
    again = tasklib.Index(await tasklib.load("text-embedding", runtime="TFLite"), index.save())
    assert (await again.search("money back")).matches[0].position == 1


async def test_no_other_model_takes_its_place_but_those_on_other_hosts_are_named(publishers):
    with pytest.raises(tasklib.DownloadError, match=r"checkpoint.*`MobileNetV3.TFLite` \(storage.googleapis.com\)"):
        await embedding()
    assert [path for path in publishers.requests if not path.startswith((EXPORT, CHECKPOINT))] == []
    with pytest.raises(tasklib.DownloadError, match=r"host: `ResNet50.TFLite` \(huggingface.co\) or `ViT.TFLite`"):
        await tasklib.load("image-classification")
