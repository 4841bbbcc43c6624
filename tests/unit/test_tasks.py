"""Each task on an engine that is made from a function, so that the right answer follows from the function."""

import numpy as np
import pytest

from tasklib import ModelError
from tests.support.fake_engine import FakeEngine, model_on, signature

FRACTIONS = {"mean": (0,), "std": (255,)}
COLOURS = ("red", "green", "blue")
ORANGE = np.full((6, 6, 3), (255, 102, 0), np.uint8)
VOCAB = {token: index for index, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "good", "bad", "film"])}


@pytest.mark.parametrize(("shape", "pixel_axes"), [((1, 4, 4, 3), (1, 2)), ((1, 3, 4, 4), (2, 3))])
@pytest.mark.parametrize(("channels", "expected"), [("rgb", ["red", "green"]), ("bgr", ["blue", "green"])])
async def test_a_classifier_gets_its_own_layout_and_order_of_colours(shape, pixel_axes, channels, expected):
    engine = FakeEngine(signature({"x": shape}, {"y": (1, 3)}), lambda x: [x.mean(axis=pixel_axes)])
    model = await model_on(
        engine, "image-classification", labels=COLOURS, channels=channels, activation="none", **FRACTIONS
    )
    result = await model.predict(ORANGE, max_results=2)
    assert [(it.class_name, it.score) for it in result.classes] == [(expected[0], 1), (expected[1], pytest.approx(0.4))]


async def test_the_activation_that_was_decided_at_load_is_never_changed():
    doubled = FakeEngine(signature({"x": (1, 1, 1, 3)}, {"y": (1, 2)}), lambda x: [x[0, 0, :, :2] * 2])
    model = await model_on(doubled, "image-classification", labels=("a", "b"), **FRACTIONS)
    probes = len(doubled.calls)
    result = await model.predict(np.uint8([[[51, 0, 0]]]))
    assert result.classes[0].score == pytest.approx(1 / (1 + np.exp(-0.4)))
    assert len(doubled.calls) == probes + 1


async def test_scores_that_seemed_to_be_probabilities_and_are_not():
    def network(x):
        is_orange = x[0, 0, 0].tolist() == pytest.approx([1, 0.4, 0])
        return [[[3, -1] if is_orange else [0.5, 0.5]]]

    engine = FakeEngine(signature({"x": (1, 1, 1, 3)}, {"y": (1, 2)}), network)
    model = await model_on(engine, "image-classification", labels=("a", "b"), **FRACTIONS)
    with pytest.raises(ModelError, match="outside 0..1. Pass `activation`"):
        await model.predict(ORANGE)


async def test_a_segmenter_gives_each_pixel_its_strongest_class():
    engine = FakeEngine(signature({"x": (1, 2, 2, 3)}, {"y": (1, 2, 2, 3)}), lambda x: [x])
    model = await model_on(engine, "image-segmentation", labels=COLOURS, **FRACTIONS)
    result = await model.predict(np.eye(3, dtype=np.uint8)[[[0, 1], [2, 2]]] * 255, legend="present")
    assert result.mask.tolist() == [[0, 1], [2, 2]]
    assert list(result.legend) == list(COLOURS)


async def test_an_enlarger_puts_its_tiles_together():
    engine = FakeEngine(
        signature({"x": (1, -1, -1, 3)}, {"y": (1, -1, -1, 3)}), lambda x: [x.repeat(3, 1).repeat(3, 2)]
    )
    pixels = np.random.default_rng(0).integers(0, 256, (70, 150, 3), np.uint8)
    result = await (await model_on(engine, "super-resolution", **FRACTIONS)).predict(pixels, tile_size=64)
    assert np.array_equal(result.data[..., :3], pixels.repeat(3, 0).repeat(3, 1))
    assert len(engine.calls) > 4


async def test_a_text_is_read_to_its_end_and_its_windows_are_averaged():
    def share_of_good(ids):
        good, bad = ((ids == VOCAB[word]).sum() for word in ("good", "bad"))
        return [[[good / (good + bad)]]]

    engine = FakeEngine(signature({"input_ids": (1, 6)}, {"y": (1, 1)}, "INT32"), share_of_good)
    model = await model_on(engine, "sentiment-detection", labels=("no", "yes"), vocab=VOCAB, activation="none")
    result = await model.predict("good " * 4 + "bad " * 12)
    assert result.sentiment_labels["yes"].probabilities == [0.75, 0.25]
    assert [ids.tolist() for [ids] in engine.calls[:2]] == [[[2, 4, 4, 4, 4, 3]], [[2, 5, 5, 5, 5, 3]]]


async def test_an_output_that_the_task_does_not_read_is_not_asked_for():
    class Choosy(FakeEngine):
        async def _compute(self, inputs, indices):
            self.asked = list(indices)
            return await super()._compute(inputs, indices)

    engine = Choosy(signature({"x": (1, 1, 1, 3)}, {"y": (1, 3), "features": (1, 3)}), lambda x: [x[0, 0]] * 2)
    model = await model_on(engine, "image-classification", labels=COLOURS, activation="none", **FRACTIONS)
    assert (await model.predict(ORANGE)).classes[0].class_name == "red"
    assert engine.asked == [0]


async def test_a_model_that_points_at_the_first_token_has_no_answer():
    def network(ids):
        logits = 8 * (ids == VOCAB["good"]) + 4 * (ids == VOCAB["[CLS]"])
        return [logits, logits]

    engine = FakeEngine(signature({"input_ids": (1, 8)}, {"start": (1, 8), "end": (1, 8)}, "INT32"), network)
    model = await model_on(engine, "question-and-answer", vocab=VOCAB)
    unanswered = "bad film " * 10
    assert (await model.predict("film", unanswered, allow_none=True)).answers == []
    assert (await model.predict("film", unanswered)).answers != []
    # Only the last window holds the answer, and all the others say that there is none.
    assert (await model.predict("film", unanswered + "good", allow_none=True)).answers[0].text == "good"


async def test_a_batch_of_mixed_lengths_is_hardly_padded():
    shapes = {"input_ids": (-1, -1), "attention_mask": (-1, -1)}
    engine = FakeEngine(signature(shapes, {"y": (-1, 1)}, "INT32"), lambda _, mask: [mask.sum(1, keepdims=True) / 100])
    model = await model_on(engine, "sentiment-detection", labels=("no", "yes"), vocab=VOCAB, activation="none")
    counts = np.random.default_rng(0).integers(1, 60, 200)
    results = await model.predict_batch(["good " * count for count in counts])
    assert [it.sentiment_labels["yes"].probabilities[1] for it in results] == pytest.approx((counts + 2) / 100)
    assert sum(ids.size for ids, _ in engine.calls) < 1.05 * (counts + 2).sum()
    assert len(engine.calls) < len(counts) / 4
