"""An index behind the script tag, and its saved form on both hosts."""

import pytest

import tasklib
from tests.support.pages import WAIT
from tools.harness.downloads import ROOT

FAQ = ["How do I get a refund?", "When will my parcel come?", "I forgot my password."]


async def test_an_index_opens_on_the_other_host(warm, zero_shot):
    embedder = await tasklib.load("text-embedding")
    native = tasklib.Index(embedder)
    await native.add(FAQ[:2], label=["billing", "delivery"], name=["é😀", None])
    found = warm.run(
        """
        const embedder = await tasklib.load("text-embedding");
        const index = new tasklib.Index(embedder, Uint8Array.from(saved));
        const steps = [];
        const adding = index.add(more, { label: "account", name: [null], onProgress: (step) => steps.push(step) });
        const { classes } = await index.classify("I cannot log in"); // It waits for the earlier call.
        const { matches } = await index.search("money back", { maxResults: 1 });
        const removed = await index.remove({ label: "delivery" });
        const kept = [await adding, removed, await index.count(), await index.labels(), steps.at(-1).loaded];
        embedder.close();
        return { classes, matches, kept, saved: [...await index.save()] };
        """,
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


def test_errors_and_an_aborted_addition(warm, zero_shot):
    found = warm.run(
        """
        const embedder = await tasklib.load("text-embedding");
        const index = new tasklib.Index(embedder);
        const stop = new AbortController();
        const many = Array(2000).fill("A sentence of some length, many times over.");
        return [
          await failure(index.add(many, { signal: stop.signal, onProgress: () => stop.abort() })),
          await failure(index.add(["a"], { lable: "b" })),
          await failure(new tasklib.Index(embedder, (await index.save()).slice(0, -1)).search("a")),
          String(await index.count()),
          await failure((index.close(), index.count())),
        ];
        """
    )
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
