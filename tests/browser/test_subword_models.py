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


async def on_both_hosts(warm, site, task, folder, inputs):
    site.routes["/subwords/"] = folder
    native = await (await tasklib.load(task, folder)).predict_batch(inputs)
    script = "return (await tasklib.load(task, '/subwords/')).predictBatch(inputs)"
    return [result.to_dict() for result in native], warm.run(script, task=task, inputs=inputs)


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
