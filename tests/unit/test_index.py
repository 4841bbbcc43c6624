"""An index, on an embedder that counts the words of a small vocabulary."""

import json
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

import tasklib
from tasklib import EmbeddingResult, Index, InputError, ModelError
from tasklib.formats.index_file import read_index
from tasklib.formats.vocabulary import vocab_from
from tasklib.processing.learning import Learner
from tests.support.fake_engine import FakeEngine, model_on, signature
from tests.support.seeded import seeded

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "cat", "dog", "tea", "cake", "ask", "##s"]


async def embedder(order=slice(None), **options):
    shapes = signature({"input_ids": (-1, -1), "attention_mask": (-1, -1)}, {"hidden": (-1, -1, len(WORDS))}, "INT64")
    engine = FakeEngine(shapes, lambda ids, _: [np.eye(len(WORDS))[ids][..., order]])
    return await model_on(engine, "text-embedding", vocab_from(WORDS), **({"pooling": "mean"} | options))


@pytest.fixture
async def index():
    index = Index(await embedder())
    assert await index.add(["cat", "dog"], label="pet") == [0, 1]
    assert await index.add(["tea", "cake", "tea cake"], label="food", name=["é😀", None, "both"]) == [2, 3, 4]
    return index


async def positions(index, query, **options):
    return [match.position for match in (await index.search(query, **options)).matches]


async def test_an_embedder_that_gives_only_zeros_is_refused():
    with pytest.raises(ModelError, match="a vector of zeros"):
        await embedder(order=[0, 0])  # Only padding has a number in that place.


async def test_a_search_gives_cosines_best_first(index):
    best, second = (await index.search("tea", max_results=2)).matches
    assert best == tasklib.Match(2, "food", pytest.approx(1), "é😀")
    assert second.position == 4
    assert second.score == pytest.approx(3 / np.sqrt(3 * 4))
    assert await positions(index, "tea", score_threshold=0.8) == [2, 4]
    assert await positions(Index(await embedder()), "tea") == []


async def test_positions_outlast_a_removal_and_a_save(index):
    assert index.remove(2) == 1
    assert index.remove(label="pet") == 2
    assert index.remove(label="none") == 0
    again = Index(await embedder(), index.save())
    assert await again.add(["tea"]) == [5]
    assert await positions(again, "tea") == [5, 4, 3]
    assert len(again) == 3
    assert again.labels == ("food",)
    with pytest.raises(InputError, match="no item at position 2"):
        again.remove([3, 2])
    assert len(again) == 3


async def test_an_item_is_replaced_by_its_name(index):
    await index.add(["dog", "cat"], name="both")
    assert index.remove(name="both") == 3
    assert index.remove(name="both") == 0
    await index.add(["tea cake"], name="both")
    assert await positions(Index(await embedder(), index.save()), "tea cake", max_results=1) == [7]


async def test_a_name_beside_a_label_removes_only_what_has_both(index):
    await index.add(["dog"], label="pet", name="both")
    assert index.remove(label="food", name=["both", "absent"]) == 1
    assert sorted(await positions(index, "tea")) == [0, 1, 2, 3, 5]


async def test_a_label_is_applied_before_the_best_are_chosen(index):
    assert await positions(index, "tea dog", label="pet", max_results=1) == [1]
    assert await positions(index, "tea", label=["food", "absent"]) == [2, 4, 3]
    assert await positions(index, "tea", label="absent") == []


async def test_a_name_that_is_no_text_removes_nothing(index):
    with pytest.raises(InputError, match="`name` must be a text"):
        index.remove([0], name=[None])
    assert len(index) == 5


async def test_classes_are_learnt_afresh_after_each_change(index):
    assert (await index.classify("cats")).classes[0].class_name == "pet"
    await index.add(["cats"], label="plural")
    classes = (await index.classify("cats")).classes
    assert classes[0].class_name == "plural"
    assert sum(found.score for found in classes) == pytest.approx(1)
    index.remove(label="plural")
    index.remove(label="pet")
    with pytest.raises(InputError, match="two labels or more, and the index has only 'food'"):
        await index.classify("cats")


@pytest.mark.parametrize("count", [12, 90])
def test_the_learner_agrees_with_scikit_learn(count):
    random = np.random.default_rng(0)
    vectors, query = random.normal(size=(count, 30)), random.normal(size=30)
    classes = np.minimum(np.arange(count), 2)  # The third class has most of the examples.
    weights = 1 / np.bincount(classes)[classes] / 3
    variance = weights @ ((vectors - weights @ vectors) ** 2).sum(axis=1)
    theirs = Ridge(alpha=0.01 * variance).fit(vectors, np.eye(3)[classes], weights).predict([query])[0]
    ours = np.log(Learner(vectors, list(map(str, classes))).scores(query)) / 6
    assert ours - ours.mean() == pytest.approx(theirs - theirs.mean(), abs=1e-5)


async def test_a_failed_addition_adds_nothing(index):
    for items, options, message in [
        (["cat", ""], {}, r"inputs\[1\]: The text is empty"),
        ("cat", {}, "takes a list"),
        (["cat"], {"label": ["a", "b"]}, "for each of the 1 items"),
        (["cat"], {"label": 3}, "must be a text"),
        ([EmbeddingResult(np.ones(3, np.float32))], {}, "not one that this index's embedder gave"),
        (["cat"] * (2**27 // len(WORDS)), {}, "at most 13,421,772 items"),
    ]:
        with pytest.raises(InputError, match=message):
            await index.add(items, **options)
    assert len(index) == 5


async def test_another_embedder_is_refused(index):
    for other, message in [
        (await embedder(order=slice(None, None, -1)), "gives other embeddings"),
        (await embedder(pooling="cls"), "gives other embeddings"),
        (await embedder(query_prefix="ask "), "made with the prefixes '' and ''"),
    ]:
        with pytest.raises(ModelError, match=message):
            Index(other, index.save())


async def test_a_query_and_a_document_get_their_own_prefixes():
    index = Index(await embedder(query_prefix="cat ", document_prefix="dog "))
    await index.add(["cat", "tea"])
    assert (await index.search("dog")).matches[0] == tasklib.Match(0, None, pytest.approx(1), None)


def version_one(version=1):
    """Written here from the format's description."""
    header = {"embedder": "any", "input_kind": "text", "prefixes": ["", ""], "probe": [0.6, 0.8], "added": 8}
    header |= {"positions": [7], "labels": ["pet"], "names": [None]}
    body = f"tasklib index {version}\n{json.dumps(header)}\n".encode() + struct.pack("<2f", 0, 1)
    return body + struct.pack("<I", zlib.crc32(body))


def test_version_one_opens_and_a_later_one_is_named():
    file = read_index(version_one())
    assert file.positions == [7]
    assert file.labels == ["pet"]
    assert file.vectors.tolist() == [[0, 1]]
    with pytest.raises(InputError, match="format 2, and needs a newer tasklib"):
        read_index(version_one(2))


@seeded
@given(st.integers(0, len(version_one()) - 1), st.integers(1, 255), st.booleans())
def test_any_damage_is_an_input_error(place, change, is_cut):
    data = bytearray(version_one())
    data[place] ^= change
    with pytest.raises(InputError, match="index"):
        read_index(bytes(data[:place] if is_cut else data))


def test_ten_thousand_labels_need_little_memory():
    vectors = np.random.default_rng(0).normal(size=(10_000, 64)).astype(np.float32)
    tracemalloc.start()
    learner = Learner(vectors, list(map(str, range(10_000))))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert learner.scores(vectors[77]).argmax() == 77
    assert peak < 20 * vectors.nbytes
