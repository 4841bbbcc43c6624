"""Sentiment detection: a yes, a no or no verdict on each label."""

from typing import Any

from tasklib.results import Sentiment, SentimentResult
from tasklib.tasks.texts import TextPipeline
from tasklib.tensors import Array


class SentimentDetector(TextPipeline[SentimentResult]):
    DEFAULTS = {"threshold": 0.5}  # noqa: RUF012

    def result(self, scores: Array, **options: Any) -> SentimentResult:
        labelled = zip(self.labels, scores.tolist(), strict=True)
        return SentimentResult({label: _verdict(yes, options["threshold"]) for label, yes in labelled})


def _verdict(yes: float, threshold: float) -> Sentiment:
    no = 1 - yes
    return Sentiment(yes > no if max(no, yes) > threshold else None, [no, yes])


PIPELINE = SentimentDetector
