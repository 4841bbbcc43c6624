"""`tasklib convert` on real checkpoints, and its results beside `transformers` on both hosts."""

import json
from pathlib import Path

import numpy as np
import pytest

import tasklib
from tests.support import goldens, matrix, references
from tests.support.catalog import on_the_hub
from tests.support.cells import cells, check_cell
from tests.support.scripts import Scripts
from tests.support.texts import DESKS
from tools.harness import xquad
from tools.harness.downloads import ROOT
from tools.harness.exports import (
    CHECKPOINTS,
    MINILM,
    as_tflite,
    checkpoint,
    convert_together,
    converted,
    hub_files,
    with_torch,
)
from tools.harness.loopback import DATA

scripts = Scripts(__file__)

pytestmark = pytest.mark.heavy

REVIEWS = ["A joy from start to end.", "I wanted my money back.", "It is not bad at all!", "Dull, dull, dull."]
TICKETS = {
    "Mein Paket ist noch nicht angekommen.": "delivery",
    "On m'a facturé deux fois, je veux un remboursement.": "billing",
    "He olvidado mi contraseña.": "account",
    "荷物がまだ届きません。": "delivery",
    "Я не могу войти в свой аккаунт.": "account",
}
INPUTS = {
    "sst2": REVIEWS,
    "resnet": ["/data/images/burger.jpg", "/data/images/sparrow.png"],
    "detr": ["/data/images/cats_and_dogs.jpg"],
    "dinov2": ["/data/images/burger.jpg", "/data/images/cats_and_dogs.jpg"],
    "ner": [
        "My name is Wolfgang and I live in Berlin",
        "Siobhán O'Rourke left the Deutsche Bundesbank for Ouagadougou, where she studies French.",
        "Nothing here has a name.",
    ],
    "minilm": [*REVIEWS, "Ça va? 東京 is far. " * 10],
    "multilingual": [*TICKETS, "Ça va? 東京 is far. " * 10],
}
FILLER = "The river runs past the old mill and on through the meadows. "
FACT, QUESTION = "The vault was opened by Marisol Quintero Vega in 1987. ", "Who opened the vault?"


@pytest.fixture(scope="module")
def originals(data):
    """What `transformers` finds in `INPUTS`. One process does all, since importing it takes longer than they do."""
    asked = {CHECKPOINTS[name]: [item.replace("/data", str(data)) for item in INPUTS[name]] for name in INPUTS}
    found = json.loads(with_torch("python", ROOT / "tests/support/with_torch/originals.py", json.dumps(asked)).stdout)
    return {name: found[CHECKPOINTS[name]] for name in INPUTS}


def networks_of(name):
    return sorted(path.name for path in (converted(name) / "onnx").iterdir())


def make_files_of(row):
    name = Path(row.model).stem
    converted(name)
    if row.runtime == "TFLite":
        as_tflite(name)


async def on_both_hosts(warm, task, name):
    """Photos are named by their paths under /data/."""
    inputs = INPUTS[name]
    model = await tasklib.load(task, converted(name))
    native = await model.predict_batch([DATA / item[6:] if item.startswith("/data/") else item for item in inputs])
    script = "return (await tasklib.load(task, `/exports/${name}/`)).predictBatch(inputs)"
    return [result.to_dict() for result in native], warm.run(script, task=task, name=name, inputs=inputs)


# These two tests come first, so that the later ones find every checkpoint converted. On a slow machine, one test
# that converted them all would come near `faulthandler_timeout`.
def test_models_of_text_are_converted_to_one_network():
    names = ("squad", "sst2", "ner", "minilm")
    convert_together(names)
    for name in names:
        assert networks_of(name) in (["model_quantized.onnx"], ["model.onnx"])


def test_models_of_pictures_stay_in_float_and_whisper_has_two_networks():
    picture_models = ("resnet", "detr", "dinov2")
    convert_together([*picture_models, "whisper"])
    for name in picture_models:
        assert networks_of(name) == ["model.onnx"]
    assert [network.partition("_")[0] for network in networks_of("whisper")] == ["decoder", "encoder"]


@pytest.mark.parametrize(("task", "name"), [("nl-classification", "sst2"), ("image-classification", "resnet")])
async def test_classifiers_agree_with_transformers(warm, originals, task, name):
    for results in await on_both_hosts(warm, task, name):
        assert [(result["classes"][0]["className"], result["classes"][0]["score"]) for result in results] == [
            (best["label"], pytest.approx(best["score"], abs=goldens.IMAGE_SCORE)) for best, _ in originals[name]
        ]


async def test_detr_agrees_with_transformers(warm, originals):
    [theirs] = originals["detr"]
    boxes = [(it["box"]["xmin"], it["box"]["ymin"], it["box"]["xmax"], it["box"]["ymax"]) for it in theirs]
    expected = [
        references.found(it["label"], it["score"], (x, y, r - x, b - y))
        for it, (x, y, r, b) in zip(theirs, boxes, strict=True)
    ]
    assert {"cat", "dog"} <= {it["label"] for it in theirs}
    for [result] in await on_both_hosts(warm, "object-detection", "detr"):
        goldens.check_same_objects(result["objects"], expected)


async def test_xquad_on_cpython_and_a_slice_in_the_browser(warm, data):
    assert (converted("squad") / "onnx/model_quantized.onnx").exists()
    pairs, wanted = xquad.questions(every=6)
    model = await tasklib.load("question-and-answer", converted("squad"), num_threads=1)  # Other tests use the rest.
    results = await model.predict_batch(pairs)
    native = [result.answers[0].text for result in results]
    assert xquad.f1(native, wanted) >= 78.9
    results = warm.run(scripts.answerAll, model="/exports/squad/", pairs=pairs[::10])
    assert xquad.f1([result["answers"][0]["text"] for result in results], native[::10]) >= 90


async def test_answers_at_token_2000_and_across_the_first_windows_edge():
    model = await tasklib.load("question-and-answer", converted("squad"))
    for lead in [FILLER * 154, *(FILLER * 28 + "Yes " * words for words in range(10))]:
        best, second, *_ = (await model.predict(QUESTION, lead + FACT + FILLER * 20)).answers
        assert best.text == "Marisol Quintero Vega"
        assert best.start_index == len(lead) + FACT.index("M")
        assert "Quintero" not in second.text


def test_distilbert_on_tflite_in_the_browser(warm):
    result = warm.run(
        scripts.distilBertOnTflite,
        file=as_tflite("squad").name,
        vocab=f"/exports/{converted('squad').name}/tokenizer.json",
        question=QUESTION,
        context=FILLER * 12 + FACT + FILLER,
    )
    assert result["answers"][0]["text"] == "Marisol Quintero Vega"


@cells(matrix.CONVERTED_ROWS, on_gpu=False)
def test_cell(warm_page, row, backend):
    make_files_of(row)
    check_cell(warm_page, row, backend)


@cells(matrix.CONVERTED_ROWS, on_gpu=True)
def test_cell_on_the_gpu(warm, row, backend):
    make_files_of(row)
    check_cell(warm, row, backend)


async def test_entities_agree_with_transformers_and_are_found_in_every_window(originals):
    model = await tasklib.load("entity-recognition", converted("ner"))
    for text, theirs in zip(INPUTS["ner"], originals["ner"], strict=True):
        found = [(it.class_name, it.start_index, it.end_index, it.score) for it in (await model.predict(text)).entities]
        assert found == [
            (it["entity_group"], it["start"], it["end"], pytest.approx(it["score"], abs=0.05)) for it in theirs
        ]

    long_text, steps = (FILLER * 3 + FACT) * 30, []
    entities = (await model.predict(long_text, on_progress=steps.append, allowlist=["PER"])).entities
    assert [long_text[it.start_index : it.end_index] for it in entities] == ["Marisol Quintero Vega"] * 30
    assert steps[-1].loaded == steps[-1].total > 2


async def test_embeddings_agree_with_their_originals(originals, zero_shot):
    float_minilm = hub_files(MINILM, "onnx/model.onnx")
    for name, task, folder, options, least in [
        ("minilm", "text-embedding", float_minilm, {"file": "onnx/model.onnx", "pooling": "mean"}, 0.999),
        ("minilm", "text-embedding", zero_shot, {"pooling": "mean"}, 0.97),
        ("minilm", "text-embedding", converted("minilm"), {}, 0.98),
        ("multilingual", "text-embedding", checkpoint("multilingual"), {}, 0.995),
        ("dinov2", "image-embedding", converted("dinov2"), {}, 0.999),
    ]:
        model = await tasklib.load(task, folder, **options)
        results = await model.predict_batch([item.replace("/data", str(DATA)) for item in INPUTS[name]])
        for result, theirs in zip(results, originals[name], strict=True):
            assert result.embedding @ theirs / np.linalg.norm(theirs) > least, name


async def test_the_browsers_approximate_gelu_costs_no_accuracy(warm, originals, zero_shot, publishers):
    texts, model = INPUTS["minilm"], await tasklib.load("text-embedding")
    approximate = [result["embedding"] for result in warm.run(scripts.embedAll, texts=texts)]
    exact = [(await model.predict(text)).embedding for text in texts]
    theirs = originals["minilm"] / np.linalg.norm(originals["minilm"], axis=1, keepdims=True)
    assert (approximate * theirs).sum(axis=1).mean() > (exact * theirs).sum(axis=1).mean() - 0.002


async def test_the_multilingual_entries_sort_tickets(page, publishers):
    publishers.routes[on_the_hub(tasklib.TextEmbedding.Multilingual.TFLite)] = checkpoint("multilingual")
    model = await tasklib.load("nl-classification", "MultilingualZeroShot", labels=DESKS)
    assert [result.classes[0].class_name for result in await model.predict_batch(TICKETS)] == [*TICKETS.values()]
    found = page.run(scripts.multilingualSearch, desks=DESKS, tickets=[*TICKETS])
    assert found == [*TICKETS.values()]


async def test_a_model_that_has_seen_unanswerable_questions_can_give_no_answer(warm, site):
    site.routes["/squad2/"] = checkpoint("squad2")
    pairs = [(question, FILLER + FACT) for question in (QUESTION, "Who built the mill?", "What is Peru's capital?")]
    native = await (await tasklib.load("question-and-answer", checkpoint("squad2"))).predict_batch(pairs)
    for results in (
        [result.to_dict() for result in native],
        warm.run(scripts.answerAll, model="/squad2/", pairs=pairs),
    ):
        assert [[answer["text"] for answer in it["answers"][:1]] for it in results] == [
            ["Marisol Quintero Vega"],
            [],
            [],
        ]


@pytest.mark.parametrize(
    ("demo", "entry", "name", "answer"),
    [
        ("questions", tasklib.QuestionAndAnswer.TinyRoberta.TFLite, "squad2", [("whale oil", None)]),
        (
            "entities",
            tasklib.EntityRecognition.BertNER.TFLite,
            "ner",
            [("Marie Curie", "PER"), ("Warsaw", "LOC"), ("University of Paris", "ORG")],
        ),
    ],
)
def test_the_playground_opens_on_a_good_answer(visitor, publishers, demo, entry, name, answer):
    publishers.routes[on_the_hub(entry)] = checkpoint(name)
    if "is a download of about" in visitor.open(f"task={demo}&runtime=TFLite").result():
        visitor.find("#problem button").click()
    visitor.result()
    marks = visitor.driver.find_elements("css selector", "mark")
    assert [(mark.text, mark.get_attribute("data-kind")) for mark in marks] == answer


def test_what_cannot_be_converted_is_refused_and_nothing_is_written(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2", "architectures": ["GPT2LMHeadModel"]}')
    for out, code, message in [(tmp_path / "out", 4, "it is a GPT2LMHeadModel"), (tmp_path, 1, "not an empty folder")]:
        done = with_torch("tasklib", "convert", tmp_path, out, check=False)
        assert done.returncode == code
        assert message in done.stderr
        assert "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["config.json"]


def test_a_checkpoint_without_its_tokenizer_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert", "architectures": ["BertForSequenceClassification"]}')
    done = with_torch("tasklib", "convert", tmp_path, tmp_path / "out", check=False)
    assert "it has no tokenizer" in done.stderr
    assert not (tmp_path / "out").exists()


async def test_a_converted_whisper_times_its_words_through_music(data):
    async with await tasklib.load("speech-recognition", converted("whisper")) as model:
        first, second = (await model.predict(data / "cases/media/music_10.wav")).segments
    assert [first.end, second.start] == pytest.approx([2.77, 13.24], abs=0.3)


async def test_multilingual_whisper_takes_a_language(data):
    async with await tasklib.load("speech-recognition", converted("whisper")) as model:
        detected, forced = [await model.predict(data / "audio/jfk.wav", language=code) for code in (None, "de")]
        assert detected.language == "en"
        assert forced.language == "de"
        assert forced.text != detected.text
        with pytest.raises(tasklib.InputError, match="must be a code"):
            await model.predict(data / "audio/jfk.wav", language="German")
