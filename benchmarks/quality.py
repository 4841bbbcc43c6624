"""How often the defaults are right on public labelled sets, beside the same checkpoints in `transformers`.

It writes quality.json, from which the list of models takes a column.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

import tasklib
import tasklib.sync
from benchmarks.tables import head, row
from tools.harness import ieer, speech, xquad
from tools.harness.downloads import ROOT
from tools.harness.exports import CHECKPOINTS, with_torch
from tools.harness.loopback import DATA

SCORES = Path(__file__).with_name("quality.json")
_POLARITY = ["negative", "positive"]
_DIGITS = 500


class Case(NamedTuple):
    entry: tasklib.Entry[Any]
    """The default's export, or where the hub here lacks that, its checkpoint."""
    checkpoint: str
    measure: str
    inputs: Sequence[Any]
    answer: Callable[[Any], Any]
    """From a result of ours to what the peer's script gives."""
    score: Callable[[Sequence[Any]], float]
    options: dict[str, Any] | None = None


def main() -> None:
    scores: dict[str, str] = {}
    head("Entry", "Measure", "tasklib", "`transformers`")
    with TemporaryDirectory() as scratch:
        for case in (*_reviews(), *_questions(), *_names(), _digits(Path(scratch)), _speech()):
            with tasklib.sync.load(case.entry, **case.options or {}) as model:
                ours = case.score([case.answer(result) for result in model.predict_batch(case.inputs)])
            asked = {"task": case.entry.task, "name": case.checkpoint, "inputs": case.inputs, **(case.options or {})}
            (path := Path(scratch, "asked.json")).write_text(json.dumps(asked))
            theirs = json.loads(with_torch("python", ROOT / "tests/support/with_torch/answers.py", path).stdout)
            row(f"`{case.entry.name}`", case.measure, f"{ours:.1f}", f"{case.score(theirs):.1f}")
            scores.setdefault(case.entry.name, f"{ours:.1f} {case.measure}")
    SCORES.write_text(json.dumps(scores, indent=2) + "\n")


def _percent(hits: Any) -> float:
    return 100 * float(np.mean(hits))


def _reviews() -> Iterator[Case]:
    lines = (DATA / "eval/reviews/yelp_labelled.txt").read_text().splitlines()
    texts, labels = zip(*(line.split("\t") for line in lines), strict=True)

    def score(found: Sequence[str]) -> float:
        return _percent([name == _POLARITY[int(label)] for name, label in zip(found, labels, strict=True)])

    def verdict(result: tasklib.SentimentResult) -> str:
        return _POLARITY[bool(result.sentiment_labels["positive"].result)]

    def best(result: tasklib.ClassificationResult) -> str:
        return result.classes[0].class_name

    measure = "% right of 1,000 Yelp reviews"
    yield Case(tasklib.SentimentDetection.DistilBert.TFLite, CHECKPOINTS["sst2"], measure, texts, verdict, score)
    zero_shot = tasklib.NLClassification.ZeroShot.ONNX
    yield Case(zero_shot, CHECKPOINTS["minilm"], measure, texts, best, score, {"labels": _POLARITY})


def _questions() -> Iterator[Case]:
    pairs, wanted = xquad.questions(every=1)
    questions, contexts = zip(*pairs, strict=True)
    passages = list(dict.fromkeys(contexts))

    def best(result: tasklib.AnswerResult) -> str:
        return result.answers[0].text if result.answers else ""

    def retrieved(vectors: Sequence[Any]) -> float:
        likeness = np.array(vectors[len(passages) :]) @ np.array(vectors[: len(passages)]).T
        return _percent(likeness.argmax(axis=1) == list(map(passages.index, contexts)))

    answerer = tasklib.QuestionAndAnswer.TinyRoberta.TFLite, CHECKPOINTS["squad2"]
    yield Case(*answerer, "F1 on XQuAD", pairs[::2], best, lambda found: xquad.f1(found, wanted[::2]))
    mismatched = [(question, contexts[place - len(pairs) // 2]) for place, question in enumerate(questions)][::6]
    measure = "% unanswered, with another article's passage"
    yield Case(*answerer, measure, mismatched, best, lambda found: _percent([not text for text in found]))
    measure = "% of XQuAD's questions find their passage"
    embedder = tasklib.TextEmbedding.MiniLM.ONNX, CHECKPOINTS["minilm"]
    yield Case(*embedder, measure, [*passages, *questions], lambda result: result.embedding, retrieved)


def _names() -> Iterator[Case]:
    """The rules that restore capitals were chosen on the other half of the paragraphs."""
    texts, wanted = zip(*ieer.paragraphs()[1::2], strict=True)

    def spans(result: tasklib.EntityResult) -> list[ieer.Span]:
        return [(it.class_name, it.start_index, it.end_index) for it in result.entities]

    def score(found: Sequence[Any]) -> float:
        return ieer.f1(({(kind, start, end) for kind, start, end in it if kind != "MISC"} for it in found), wanted)

    for manner, typed in (("", str), (", in lower case", str.lower), (", in capitals", str.upper)):
        entry, measure = tasklib.EntityRecognition.BertNER.TFLite, f"F1 on IE-ER's news{manner}"
        yield Case(entry, CHECKPOINTS["ner"], measure, list(map(typed, texts)), spans, score)


def _digits(folder: Path) -> Case:
    digits = load_digits()
    paths = [str(folder / f"{number}.png") for number in range(_DIGITS)]
    for path, levels in zip(paths, digits.images, strict=False):
        Image.fromarray((255 - 15 * levels).astype(np.uint8)).convert("RGB").save(path)

    def score(vectors: Sequence[Any]) -> float:
        likeness = np.array(vectors) @ np.array(vectors).T - 2 * np.eye(_DIGITS)
        return _percent(digits.target[likeness.argmax(axis=1)] == digits.target[:_DIGITS])

    entry, measure = tasklib.ImageEmbedding.DinoV2.TFLite, "% of UCI's digits are nearest to their own kind"
    return Case(entry, CHECKPOINTS["dinov2"], measure, paths, lambda result: result.embedding, score)


def _speech() -> Case:
    clips = json.loads((DATA / "audio/clips.json").read_text())
    said = {
        str(DATA / "audio" / name): speech.words(it["transcript"]) for name, it in clips.items() if "transcript" in it
    }
    count = sum(map(len, said.values()))

    def score(texts: Sequence[str]) -> float:
        return 100 * (1 - sum(map(speech.word_errors, said.values(), map(speech.words, texts))) / count)

    entry, measure = tasklib.SpeechRecognition.Whisper.ONNX, f"% right of {count} words from LibriVox and a speech"
    return Case(entry, "openai/whisper-tiny.en", measure, list(said), lambda result: result.text, score)
