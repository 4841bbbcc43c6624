"""Natural-language classification: which classes does this text belong to?"""

from typing import Any

from tasklib.results import ClassificationResult
from tasklib.tasks.scores import CHOICE, choose
from tasklib.tasks.texts import TextPipeline


class TextClassifier(TextPipeline[ClassificationResult]):
    DEFAULTS = CHOICE

    async def predict(self, text: str, **choice: Any) -> ClassificationResult:
        return choose(await self.scores(text), self.labels, **choice)


PIPELINE = TextClassifier
