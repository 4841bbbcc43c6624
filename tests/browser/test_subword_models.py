"""RoBERTa and XLM-R with their real tokenizers and tiny random weights, beside `transformers` on both hosts."""

import json

import pytest

import tasklib
from tools.harness.downloads import ROOT
from tools.harness.exports import with_torch

pytestmark = pytest.mark.heavy

QUESTION = "Who opened the vault?"
TEXTS = [
    "The vault was opened by Marisol Quintero Vega in 1987, and she didn't close it.",
    "😀 Die Straße nach İstanbul führt über Ελλάδα, sagte er.",
    "東京タワーは1958年に完成した。",
]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder, script = tmp_path_factory.mktemp("subwords"), ROOT / "tests/support/with_torch/tiny_subword_models.py"
    return folder, json.loads(with_torch("python", script, folder, QUESTION, *TEXTS).stdout.splitlines()[-1])


async def on_both_hosts(warm, site, task, folder, inputs, **options):
    site.routes["/subwords/"] = folder
    native = await (await tasklib.load(task, folder, **options)).predict_batch(inputs)
    script = "return (await tasklib.load(task, '/subwords/', options)).predictBatch(inputs)"
    return [result.to_dict() for result in native], warm.run(script, task=task, inputs=inputs, options=options)


@pytest.mark.parametrize("family", ["roberta", "xlm-r"])
async def test_a_classifier(warm, site, exported, family):
    folder, expected = exported
    for results in await on_both_hosts(warm, site, "nl-classification", folder / family / "classifier", TEXTS):
        scores = [{found["className"]: found["score"] for found in result["classes"]}["first"] for result in results]
        assert scores == pytest.approx(expected[family]["first"], abs=1e-4)


@pytest.mark.parametrize("family", ["roberta", "xlm-r"])
async def test_an_answerer(warm, site, exported, family):
    folder, expected = exported
    pairs = [(QUESTION, text) for text in TEXTS]
    for results in await on_both_hosts(warm, site, "question-and-answer", folder / family / "answerer", pairs):
        for result, theirs in zip(results, expected[family]["answers"], strict=True):
            best = result["answers"][0]
            assert best["score"] == pytest.approx(theirs["score"], rel=1e-3)
            assert theirs["text"] in best["text"]  # Ours is rounded out to whole words.


@pytest.mark.parametrize("family", ["roberta", "xlm-r"])
@pytest.mark.parametrize(
    ("form", "options"), [("shared", {}), ("alone", {"activation": "sigmoid", "hypothesis": "It is about {}."})]
)
async def test_zero_shot_by_entailment(warm, site, exported, family, form, options):
    folder, expected = exported[0] / family / "nli", exported[1][family][form]
    for results in await on_both_hosts(
        warm, site, "nl-classification", folder, TEXTS, labels=[*expected[0]], **options
    ):
        scores = [{found["className"]: found["score"] for found in result["classes"]} for result in results]
        assert scores == [pytest.approx(theirs, abs=1e-4) for theirs in expected]


async def test_an_nli_model_keeps_its_own_classes_and_refuses_what_it_cannot_judge(exported):
    folder = exported[0] / "roberta"
    model = await tasklib.load("nl-classification", folder / "nli")
    own = (await model.predict("A cat.</s></s>An animal.")).classes
    assert {found.class_name for found in own} == {"contradiction", "neutral", "entailment"}
    assert len((await model.predict("A long text. " * 400, labels=["a", "b"])).classes) == 2
    assert (await model.predict(" ", labels=["a", "b"])).classes == []
    with pytest.raises(tasklib.InputError, match="a hypothesis of 50. tokens"):
        await model.predict("A cat.", labels=["word " * 500])
    with pytest.raises(tasklib.ModelError, match="`hypothesis` is for a model"):
        await tasklib.load("nl-classification", folder / "classifier", hypothesis="It is {}.")
