"""An index behind the script tag, and its saved form on both hosts."""

import pytest

import tasklib
from tests.support.pages import WAIT
from tests.support.scripts import Scripts
from tools.harness.downloads import ROOT

scripts = Scripts(__file__)

FAQ = ["How do I get a refund?", "When will my parcel come?", "I forgot my password."]


async def test_an_index_opens_on_the_other_host(warm, zero_shot):
    embedder = await tasklib.load("text-embedding")
    native = tasklib.Index(embedder)
    await native.add(FAQ[:2], label=["billing", "delivery"], name=["é😀", None])
    found = warm.run(
        scripts.reopenIndex,
        saved=list(native.save()),
        more=FAQ[2:],
    )
    expected = (await native.search("money back", max_results=1)).matches[0].score
    assert found["matches"] == [
        {"position": 0, "label": "billing", "name": "é😀", "score": pytest.approx(expected, abs=0.03)}
    ]
    assert found["classes"][0]["className"] == "account"
    assert found["kept"] == [[2], 1, 2, ["billing", "account"], 1]
    assert (await tasklib.Index(embedder, bytes(found["saved"])).search("login")).matches[0].position == 2


def test_removing_by_name_and_searching_by_label(warm, zero_shot):
    assert warm.run(scripts.changeIndex, texts=FAQ) == ["c"]


def test_errors_and_an_aborted_addition(warm, zero_shot):
    found = warm.run(scripts.misuseIndex)
    starts = [
        "AbortError",
        "InputError: `lable` is not",
        "InputError: The saved index is damaged",
        "0",
        "InputError: The index is closed",
    ]
    assert [text[: len(start)] for text, start in zip(found, starts, strict=True)] == starts


def test_the_faq_example(browser, site, publishers, zero_shot):
    site.routes["/examples/"] = ROOT / "examples"
    browser.open(f"{site.url}/examples/faq.html").run(WAIT, text="within 30 days")
    assert browser.run("return document.querySelector('dt').textContent") == "How do I get a refund?"
