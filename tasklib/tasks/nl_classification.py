"""Natural-language classification: which classes does this text belong to?"""

from collections.abc import Mapping, Sequence
from typing import Any

from tasklib.errors import ModelError
from tasklib.processing.network import wrong_task_error
from tasklib.processing.scores import CHOICE_DEFAULTS, choose
from tasklib.processing.text.entailment import EntailmentScorer
from tasklib.processing.text.likeness import LikenessScorer, is_encoder
from tasklib.processing.text.scorer import TEXT_OPTIONS, ClassScorer
from tasklib.processing.text.tokens import TEXTS_AT_ONCE
from tasklib.recipe import Recipe
from tasklib.results import ClassificationResult
from tasklib.tasks.pipeline import Part, Pipeline


class TextClassifier(Pipeline[ClassificationResult]):
    INPUTS = {"text": "text"}
    LOAD_OPTIONS = (*TEXT_OPTIONS, "hypothesis")
    DEFAULTS = CHOICE_DEFAULTS | {"labels": None}
    BATCH_SIZE = TEXTS_AT_ONCE

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        self._verdicts = self.recipe.text.verdicts
        self._entailment = EntailmentScorer(self.main, self.recipe, self._verdicts) if self._verdicts else None
        if self.recipe.text.hypothesis and not self._entailment:
            raise ModelError("`hypothesis` is for a model whose config.json has the class entailment. Leave it out.")

        self._scorer: LikenessScorer | ClassScorer
        if is_encoder(self.main.signature):
            self._scorer = LikenessScorer(self.main, self.recipe)
        elif self.recipe.text.embeds:
            needs = "an encoder that gives a vector for each token, and not a classifier with fixed classes"
            raise wrong_task_error(self.main.signature, needs)
        else:
            self._scorer = ClassScorer(self.main, self.recipe | Recipe(labels=self._verdicts))

    async def prepare(self) -> None:
        own_labels = await self._scorer.prepare()
        if not self._entailment:
            self.recipe |= Recipe(labels=own_labels)

    async def predict(self, text: str, **options: Any) -> ClassificationResult:
        [result] = await self.predict_batch([(text,)], **options)
        return result

    async def predict_batch(self, batch: Sequence[tuple[Any, ...]], **options: Any) -> list[ClassificationResult]:
        labels = options.pop("labels") or self.labels
        scorer = self._entailment if self._entailment and tuple(labels) != self._verdicts else self._scorer
        rows = await scorer.scores([text for (text,) in batch], labels)
        return [ClassificationResult([]) if scores is None else choose(scores, labels, **options) for scores in rows]


PIPELINE = TextClassifier
