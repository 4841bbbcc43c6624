"""Natural-language classification: which classes does this text belong to?"""

from typing import Any

from tasklib.results import ClassificationResult
from tasklib.tasks.scores import CHOICE, choose
from tasklib.tasks.texts import TextPipeline
from tasklib.tensors import Array


class TextClassifier(TextPipeline[ClassificationResult]):
    DEFAULTS = CHOICE

    def result(self, scores: Array, **choice: Any) -> ClassificationResult:
        return choose(scores, self.labels, **choice)


PIPELINE = TextClassifier
