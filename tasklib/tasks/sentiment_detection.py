"""Sentiment detection: a yes, a no or no verdict on each label."""

from collections.abc import Mapping, Sequence
from typing import Any

from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array
from tasklib.processing.scores import check_named
from tasklib.processing.text.scorer import TEXT_OPTIONS, ClassScorer
from tasklib.processing.text.tokens import TEXTS_AT_ONCE
from tasklib.results import Sentiment, SentimentResult
from tasklib.tasks.pipeline import Part, Pipeline


class SentimentDetector(Pipeline[SentimentResult]):
    INPUTS = {"text": "text"}
    LOAD_OPTIONS = TEXT_OPTIONS
    DEFAULTS = {"threshold": 0.5, "toxicity_labels": None}
    BATCH_SIZE = TEXTS_AT_ONCE

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        self._scorer = ClassScorer(self.main, self.recipe)

    async def prepare(self) -> None:
        self.recipe |= Recipe(labels=await self._scorer.prepare())

    async def predict(self, text: str, **options: Any) -> SentimentResult:
        [result] = await self.predict_batch([(text,)], **options)
        return result

    async def predict_batch(self, batch: Sequence[tuple[Any, ...]], **options: Any) -> list[SentimentResult]:
        wanted = options["toxicity_labels"] or self.labels
        check_named("toxicity_labels", wanted, self.labels)
        rows = await self._scorer.scores([text for (text,) in batch], self.labels)
        return [self._result(scores, wanted, options["threshold"]) for scores in rows]

    def _result(self, scores: Array | None, wanted: Sequence[str], threshold: float) -> SentimentResult:
        if scores is None:
            return SentimentResult({name: Sentiment(None, None) for name in self.labels if name in wanted})
        labelled = zip(self.labels, scores.tolist(), strict=True)
        return SentimentResult({name: _verdict(yes, threshold) for name, yes in labelled if name in wanted})


def _verdict(yes: float, threshold: float) -> Sentiment:
    no = 1 - yes
    is_sure = max(no, yes) > threshold
    return Sentiment(yes > no if is_sure else None, [no, yes])


PIPELINE = SentimentDetector
