"""Text tasks from JavaScript, and the two that are held to their makers' packages on stand-ins."""

import pytest

from tests.support import stand_ins
from tests.support.answers import PASSAGES
from tests.support.goldens import OTHER_REVIEWS, TEXT_SCORE
from tests.support.pages import BLANK
from tests.support.scripts import Scripts
from tools.harness.downloads import npm_package

scripts = Scripts(__file__)

GCS, HUB = "storage.googleapis.com/tfjs-models/savedmodel", "tfhub.dev/tensorflow/tfjs-model"


@pytest.mark.parametrize("model", ["answerer.onnx", "answerer.tflite", "answerer/model.json"])
@pytest.mark.core
def test_an_answer_is_a_slice_in_utf16(warm, tiny, model):
    found = warm.run(
        scripts.answerSlices,
        file=model,
        passages=list(map("".join, PASSAGES.values())),
    )
    assert found == [*([answer] * 2 for _, answer, _ in PASSAGES.values()), {"answers": []}]


@pytest.fixture
def makers(browser, site):
    """Opens a page with a package of TensorFlow.js's models."""

    def open_with(package):
        files = [
            f"/dist/npm/@tensorflow/tfjs-{n}@4.22.0/dist/tf-{n}.min.js" for n in ("core", "converter", "backend-cpu")
        ]
        name = package.partition("@")[0]
        site.routes["/maker.js"] = npm_package(f"@tensorflow-models/{package}") / f"dist/{name}.min.js"
        tags = "".join(f'<script src="{file}"></script>' for file in [*files, "/maker.js", "/dist/tasklib.js"])
        site.routes["/maker.html"] = BLANK + tags.encode()
        return browser.open(f"{site.url}/maker.html")

    return open_with


def test_bert_qa_agrees_with_its_makers_package(makers, publishers):
    publishers.routes |= stand_ins.routes(f"{HUB}/mobilebert/1/", stand_ins.mobilebert())
    theirs, ours = makers("qna@1.0.2").run(
        scripts.besideQna,
        passages=["The cafe is Open, then shut today.", "a b " * 300 + "open the door shut now"],
    )
    assert ours == theirs
    assert ours[0][0] == "Open, then shut"


def test_toxicity_agrees_with_its_makers_package(makers, publishers, site):
    files = stand_ins.toxicity()
    publishers.routes |= stand_ins.routes(f"{HUB}/toxicity/1/default/1/", files) | stand_ins.routes(
        f"{GCS}/toxicity/", files
    )
    publishers.routes[f"{GCS}/universal_sentence_encoder/vocab.json"] = files["vocab.json"]
    site.routes |= stand_ins.routes("/own/", files)
    page = makers("toxicity@1.2.2")
    texts = ["you are a fool!", "you are kind", "Ünknown ☃☃ ﬁn", "a  b"]
    for threshold, labels in [(None, None), (0.6, ["insult", "threat"])]:
        pairs = page.run(
            scripts.besideToxicity,
            threshold=threshold,
            toxicityLabels=labels,
            texts=texts,
        )
        for theirs, ours in pairs:
            assert list(ours["sentimentLabels"]) == (labels or stand_ins.TOXICITY)
            assert ours["sentimentLabels"] == {
                head["label"]: {
                    "result": it["match"],
                    "probabilities": pytest.approx(it["probabilities"], abs=TEXT_SCORE),
                }
                for head in theirs
                for it in head["results"]
            }
    assert {"/own/model.json", "/own/vocab.json"} <= set(site.requests)


@pytest.mark.parametrize("runtime", ["TFLite", "MediaPipe"])
def test_capitals_hide_no_word_and_a_blank_text_gets_no_verdict(warm, data, runtime):
    capital, lower, blank = warm.run(
        "return (await tasklib.load('nl-classification', url, { runtime })).predictBatch(texts)",
        url=f"/data/{OTHER_REVIEWS}",
        runtime=runtime,
        texts=["Worst film of the year.", "worst film of the year.", " "],
    )
    assert capital == lower
    assert capital["classes"][0]["className"] == "Negative"
    assert blank == {"classes": []}
