"""Windows, offsets, batches and folders, on models whose answers follow from how they were made."""

import json

import numpy as np
import onnxruntime
import pytest
from tokenizers import Tokenizer, models

import tasklib
from tasklib import InputError, ModelError
from tasklib.cli.inspection import describe_file
from tests.support import tiny_models
from tests.support.answers import PASSAGES
from tests.support.stand_ins import VOCAB

TOPICS = {
    "The striker scored twice in the final.": "sport",
    "Bake it for an hour, then add the cream.": "cooking",
    "The senate will vote on the bill next week.": "politics",
}


@pytest.fixture(params=["onnx", "tflite", "remote"])
async def answerer(request, tiny):
    served = request.param == "remote"
    model = f"{request.getfixturevalue('kserve')}/answerer" if served else tiny / f"answerer.{request.param}"
    return await tasklib.load("question-and-answer", model, vocab=tiny / "vocab.txt")


@pytest.mark.parametrize("name", PASSAGES)
async def test_an_answer_is_a_slice_of_its_passage(answerer, name):
    before, answer, _ = PASSAGES[name]
    best, *others = (await answerer.predict("a?", "".join(PASSAGES[name]))).answers
    assert best == tasklib.Answer(answer, len(before), len(before + answer), pytest.approx(1, abs=1e-3))
    assert all(0 <= other.score < 1e-3 for other in others)
    assert all(other.end_index <= best.start_index or other.start_index >= best.end_index for other in others)


async def test_an_answer_is_found_once_wherever_the_windows_end(tiny):
    model = await tasklib.load("question-and-answer", tiny / "answerer.tflite", vocab=tiny / "vocab.txt")
    answer = "open " + "the " * 8 + "shut"
    for place in range(150):
        result = await model.predict("a?", "a " * place + answer + " b" * (150 - place), score_threshold=0.01)
        assert [(found.text, found.start_index) for found in result.answers] == [(answer, 2 * place)]


async def test_empty_and_excessive_texts(answerer):
    assert [result.answers for result in await answerer.predict_batch([("a?", ""), ("a?", " \n")])] == [[], []]
    for question, context, message in [
        ("a?", "a " * 250_001, "limit is 500,000"),
        ("", "a", "The question is empty"),
        ("a " * 400, "a", "It goes first"),
        ("a?", None, "Expected a context"),
    ]:
        with pytest.raises(InputError, match=message):
            await answerer.predict(question, context)


@pytest.fixture
def fed(monkeypatch):
    """The shape of the first input of each run."""
    shapes, run = [], onnxruntime.InferenceSession.run

    def spy(session, names, feeds):
        shapes.append(next(iter(feeds.values())).shape)
        return run(session, names, feeds)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", spy)
    return shapes


async def test_a_free_length_is_not_padded(tiny, fed):
    model = await tasklib.load("question-and-answer", tiny / "answerer.onnx", vocab=VOCAB)
    fed.clear()
    await model.predict("a?", "open shut")
    assert fed == [(1, 7)]


@pytest.fixture
def counter(tmp_path):
    """A folder in the hub's layout. Its logits are the counts of "open" and of "shut", less one for the [CLS]."""
    table = np.array([[token == "open", token == "shut"] for token in VOCAB], float)
    table[VOCAB.index("[CLS]")] = -1
    tensors = [(name, "INT64", (-1, -1), None) for name in ("input_ids", "attention_mask")]
    tensors += [("logits", "FP32", (-1, 2), None), ("table", "FP32", table.shape, table), ("axes", "INT64", (1,), [1])]
    operators = [("Gather", ["table", "input_ids"], ["v"]), ("ReduceSum", ["v", "axes"], ["logits"], {"keepdims": 0})]
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx/model.onnx").write_bytes(
        tiny_models.onnx(tensors, operators, ["input_ids", "attention_mask"], ["logits"])
    )
    (tmp_path / "vocab.txt").write_text("\n".join(VOCAB))

    def configured(**more):
        config = {"vocab_size": len(VOCAB), "id2label": {0: "in", 1: "out"}, "max_position_embeddings": 32}
        (tmp_path / "config.json").write_text(json.dumps(config | more))
        return tmp_path

    return configured


def scores(result):
    return {found.class_name: pytest.approx(found.score, abs=1e-5) for found in result.classes}


def logistic(logit):
    return 1 / (1 + np.exp(-logit))


async def test_a_batch_is_one_run(counter, fed):
    model = await tasklib.load("nl-classification", counter())
    results = await model.predict_batch(["open", "shut shut the cafe", "a"])
    assert list(map(scores, results)) == [{"in": logistic(lead), "out": logistic(-lead)} for lead in (1, -2, 0)]
    assert fed == [(3, 6)]


async def test_multi_label_scores_are_independent_and_hold_for_any_window(counter):
    folder = counter(problem_type="multi_label_classification")
    text = "open open " + "the " * 100 + "shut shut shut"
    result = await (await tasklib.load("nl-classification", folder)).predict(text)
    assert scores(result) == {"in": logistic(1), "out": logistic(2)}
    verdicts = await (await tasklib.load("sentiment-detection", folder, threshold=0.8)).predict(text)
    assert [verdict.result for verdict in verdicts.sentiment_labels.values()] == [None, True]


@pytest.mark.parametrize("form", ["hf:me/counter", "hf:me/counter@v1.0", "/counter/", "/counter"])
async def test_hub_names_and_folder_urls(counter, site, publishers, form):
    revision = form.partition("@")[2] or "main"
    site.routes["/counter/"] = publishers.routes[f"huggingface.co/me/counter/resolve/{revision}/"] = counter()
    model = await tasklib.load("nl-classification", form if ":" in form else site.url + form)
    assert scores(await model.predict("open")) == {"in": logistic(1), "out": logistic(-1)}


@pytest.mark.parametrize("kind", ["BPE", "Unigram", "WordPiece"])
async def test_inspect_names_the_kind_of_tokenizer(counter, kind):
    if kind != "WordPiece":
        model = models.BPE({"a": 0}, []) if kind == "BPE" else models.Unigram([("a", -1.0)], 0)
        Tokenizer(model).save(str(counter() / "tokenizer.json"))
    assert any(line.startswith(f"  tokenizer: {kind}, ") for line in await describe_file(str(counter())))


async def test_what_a_folder_lacks_is_named(counter, publishers):
    with pytest.raises(tasklib.DownloadError, match="hf:me/absent is absent or private.*tasklib convert"):
        await tasklib.load("nl-classification", "hf:me/absent")
    with pytest.raises(InputError, match="Write hf:owner/name"):
        await tasklib.load("nl-classification", "hf:../other")
    (counter() / "tokenizer.json").write_text(json.dumps({"model": {"type": "WordLevel", "vocab": {}}}))
    with pytest.raises(ModelError, match="its tokenizer is WordLevel, which tasklib lacks"):
        await tasklib.load("nl-classification", counter())


def embedding(folder, text):
    """By `tokenizers` and bare onnxruntime."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    network = onnxruntime.InferenceSession(folder / "onnx/model_quantized.onnx")
    ids = np.array([tokenizer.encode(text).ids])
    [vectors] = network.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})[0]
    return vectors.mean(0) / np.linalg.norm(vectors.mean(0))


async def test_zero_shot_is_the_default_and_embeds_its_labels_once(zero_shot, publishers, fed):
    labels = list(TOPICS.values())
    model = await tasklib.load("nl-classification", labels=labels)
    results = [await model.predict(text) for text in TOPICS]
    assert [result.classes[0].class_name for result in results] == labels
    assert len(fed) == len(labels) + len(TOPICS)
    assert (await model.predict("It rained all day.", labels=["weather", "music"])).classes[0].class_name == "weather"

    weights = np.exp([20 * embedding(zero_shot, label) @ embedding(zero_shot, next(iter(TOPICS))) for label in labels])
    assert scores(results[0]) == dict(zip(labels, weights / weights.sum(), strict=True))


async def test_zero_shot_asks_for_labels(zero_shot, publishers):
    with pytest.raises(InputError, match="Pass `labels`"):
        await (await tasklib.NLClassification.ZeroShot.ONNX.load()).predict("a text")


async def test_zero_shot_refuses_a_classifier_and_a_classifier_its_own_labels_reordered(counter):
    with pytest.raises(ModelError, match="needs an encoder .* not a classifier"):
        await tasklib.NLClassification.ZeroShot.ONNX.load(model=counter(), labels=["sport", "cooking"])
    with pytest.raises(ModelError, match="own class names in another order"):
        await tasklib.load("nl-classification", counter(), labels=["Out", "In"])


async def test_zero_shot_follows_its_activation(zero_shot, publishers):
    text, labels, found = "The striker scored twice in the final.", ["football", "a goal in a match", "cooking"], {}
    for activation in ("softmax", "sigmoid", "none"):
        model = await tasklib.load("nl-classification", labels=labels, activation=activation)
        by_name = {it.class_name: it.score for it in (await model.predict(text)).classes}
        found[activation] = np.array([by_name[label] for label in labels])
    cosines = np.maximum([embedding(zero_shot, label) @ embedding(zero_shot, text) for label in labels], 0)
    assert found["none"] == pytest.approx(cosines, abs=1e-4)
    assert found["softmax"].sum() == pytest.approx(1)
    assert (found["sigmoid"] > 0.5).tolist() == [True, True, False]


@pytest.mark.parametrize("blank", ["", " \t\r\n", "\u200b\xa0", "สวัสดี", "😀 😡"])
async def test_a_blank_text_gets_no_verdict_and_no_error(counter, zero_shot, publishers, blank):
    for model in (counter(), "ZeroShot"):
        classifier = await tasklib.load("nl-classification", model, labels=["yes", "no"])
        results = await classifier.predict_batch(["open", blank, "shut"])
        assert [len(result.classes) for result in results] == [2, 0, 2]
    verdicts = await (await tasklib.load("sentiment-detection", counter(), threshold=0)).predict(blank)
    assert verdicts.sentiment_labels == dict.fromkeys(["in", "out"], tasklib.Sentiment(None, None))


def summing(*inputs):
    """Its one logit is a tenth of the sum of its last input."""
    return tiny_models.from_text(f"""
        g ({", ".join(f"int64[1, n] {name}" for name in inputs)}) => (float[1, 1] logits) <float tenth = {{0.1}}> {{
            values = Cast <to = 1> ({inputs[-1]})
            total = ReduceSum (values)
            logits = Mul (total, tenth)
        }}
    """)


@pytest.mark.parametrize("others", [[], ["attention_mask"], ["attention_mask", "token_type_ids"]])
async def test_positions_count_from_zero(others):
    file = summing("input_ids", *others, "position_ids")
    model = await tasklib.load("nl-classification", file, vocab=VOCAB, labels=["far"])
    assert scores(await model.predict("open the cafe")) == {"far": logistic(sum(range(5)) / 10)}


async def test_an_input_that_tasklib_cannot_fill_is_refused():
    with pytest.raises(ModelError, match="'input_ids' and 'langs', and tasklib cannot tell"):
        await tasklib.load("nl-classification", summing("input_ids", "langs"), vocab=VOCAB, labels=["far"])


async def test_a_pinned_model_is_never_taken_from_its_branch(counter, publishers):
    folder = counter()
    (folder / "onnx/model.onnx").rename(folder / "onnx/model_quantized.onnx")
    publishers.routes["huggingface.co/Xenova/distilbert-base-uncased-finetuned-sst-2-english/resolve/main/"] = folder
    with pytest.raises(tasklib.DownloadError, match="HTTP 404"):
        await tasklib.SentimentDetection.DistilBert.ONNX.load()
    assert [path for path in publishers.requests if "/main/" in path] == []
