"""One bad input among many."""

import numpy as np
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

import tasklib
from tasklib.core.recipe import Recipe, TextRecipe
from tests.support.fake_engine import FakeEngine, model_on, signature

VOCAB = {token: index for index, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a"])}


def counter():
    """A classifier whose second score tells how many words a text has."""
    shapes = signature({"input_ids": (-1, -1), "attention_mask": (-1, -1)}, {"scores": (-1, 2)}, "INT64")
    engine = FakeEngine(shapes, lambda ids, _: [np.outer((ids == 4).sum(axis=1), [0, 0.01])])
    recipe = Recipe(text=TextRecipe(vocab=VOCAB))
    return model_on(engine, "nl-classification", recipe, labels=("none", "words"), activation="none")


@seed(1)
@given(st.lists(st.integers(1, 99) | st.none(), max_size=40))
async def test_each_place_holds_its_own_result_or_error(counts):
    model, reports = await counter(), []
    texts = [count and "a " * count for count in counts]
    batch = await model.predict_batch(texts, on_error="return", on_progress=reports.append)
    for outcomes in (batch, [outcome async for outcome in model.stream(texts, on_error="return")]):
        assert [
            None if isinstance(it, tasklib.InputError) else round(it.classes[0].score * 100) for it in outcomes
        ] == counts
    done = [report.loaded for report in reports]
    assert done == sorted(set(done))
    assert reports[-1:] == [tasklib.Progress("inputs", len(counts), len(counts))][: len(counts)]


async def test_the_usual_error_says_which_input_it_was():
    model = await counter()
    with pytest.raises(tasklib.InputError, match=r"^inputs\[2\]: Expected a text, got int"):
        await model.predict_batch(["a a a", "a", 7, "a"])
    with pytest.raises(tasklib.InputError, match=r"^inputs\[1\]: Expected a text"):
        [result async for result in model.stream(["a", 7])]


@pytest.mark.parametrize("options", [{"max_results": 0}, {"on_error": "skip"}])
async def test_a_bad_option_is_always_raised(options):
    model, options = await counter(), {"on_error": "return"} | options
    with pytest.raises(tasklib.InputError, match="^`"):
        await model.predict_batch(["a"], **options)
    with pytest.raises(tasklib.InputError, match="^`"):
        await anext(model.stream(["a"], **options))
