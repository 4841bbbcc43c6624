"""Sentiment detection: a yes, a no or no verdict on each label."""

from tasklib.results import Sentiment, SentimentResult
from tasklib.tasks.texts import TextPipeline


class SentimentDetector(TextPipeline[SentimentResult]):
    DEFAULTS = {"threshold": 0.5}  # noqa: RUF012

    async def predict(self, text: str, *, threshold: float) -> SentimentResult:
        scores = zip(self.labels, (await self.scores(text)).tolist(), strict=True)
        return SentimentResult({label: _verdict(yes, threshold) for label, yes in scores})


def _verdict(yes: float, threshold: float) -> Sentiment:
    no = 1 - yes
    return Sentiment(yes > no if max(no, yes) > threshold else None, [no, yes])


PIPELINE = SentimentDetector
