"""Natural-language classification: which classes does this text belong to?"""

from collections.abc import Mapping, Sequence
from typing import Any

from tasklib.core.errors import InputError, ModelError
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array
from tasklib.formats.labels import FIXED_CLASSES, UNNAMED
from tasklib.processing.network import wrong_task_error
from tasklib.processing.scores import CHOICE_DEFAULTS, choose
from tasklib.processing.text.entailment import EntailmentScorer
from tasklib.processing.text.likeness import LikenessScorer, is_encoder
from tasklib.processing.text.scorer import TEXT_OPTIONS, ClassScorer
from tasklib.processing.text.tokens import TEXTS_AT_ONCE
from tasklib.processing.text.zero_shot import Fit
from tasklib.results import ClassificationResult
from tasklib.tasks.pipeline import Part, Pipeline


class TextClassifier(Pipeline[ClassificationResult]):
    INPUTS = {"text": "text"}
    LOAD_OPTIONS = (*TEXT_OPTIONS, "hypothesis", "pooling")
    DEFAULTS = CHOICE_DEFAULTS | {"labels": None, "multi_label": False, "allow_none": False}
    BATCH_SIZE = TEXTS_AT_ONCE

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        self._verdicts = self.recipe.text.verdicts
        if self.recipe.text.hypothesis and not self._verdicts:
            raise ModelError("`hypothesis` is for a model whose config.json has the class entailment. Leave it out.")

        # A model for inference has both: classes of its own, and a way to judge any label.
        self._own_classes: ClassScorer | None = None
        self._any_labels: LikenessScorer | EntailmentScorer | None = None
        if is_encoder(self.main.signature):
            self._any_labels = LikenessScorer(self.main, self.recipe)
        elif self.recipe.text.embeds:
            needs = "an encoder that gives a vector for each token, and not a classifier with fixed classes"
            raise wrong_task_error(self.main.signature, needs)
        else:
            if self._verdicts:
                self._any_labels = EntailmentScorer(self.main, self.recipe, self._verdicts)
            elif self.recipe.text.meanings:
                raise ModelError(FIXED_CLASSES)
            self._own_classes = ClassScorer(self.main, self.recipe | Recipe(labels=self._verdicts))

    async def prepare(self) -> None:
        if not self._own_classes:
            self.recipe |= Recipe(labels=tuple(dict.fromkeys(name for name in self.labels if name != UNNAMED)))
            return
        own_labels = await self._own_classes.prepare()
        if not self._verdicts:
            self.recipe |= Recipe(labels=own_labels)

    async def predict(self, text: str, **options: Any) -> ClassificationResult:
        [result] = await self.predict_batch([(text,)], **options)
        return result

    async def predict_batch(self, batch: Sequence[tuple[Any, ...]], **options: Any) -> list[ClassificationResult]:
        given = options.pop("labels") or self.recipe.text.meanings or self.labels
        multi_label, allow_none = options.pop("multi_label"), options.pop("allow_none")
        texts, labels = [text for (text,) in batch], tuple(given)
        if self._any_labels and labels != self._verdicts:
            labels = tuple(dict.fromkeys(labels))  # A repeated label would share its score with itself.
            meanings = list(given.values()) if isinstance(given, Mapping) else [(label,) for label in labels]
            judges_alone = multi_label or self.recipe.scores.activation == "sigmoid"
            rows = [_scores(fit, judges_alone, allow_none) for fit in await self._any_labels.fits(texts, meanings)]
        elif multi_label or allow_none or isinstance(given, Mapping):
            raise InputError(
                "This model's classes are fixed. `multi_label`, `allow_none` and descriptions are not for it."
            )
        else:
            assert self._own_classes
            rows = await self._own_classes.scores(texts, labels)
        return [ClassificationResult([]) if scores is None else choose(scores, labels, **options) for scores in rows]


def _scores(fit: Fit | None, judges_alone: bool, allow_none: bool) -> Array | None:
    if fit is None or (allow_none and fit.alone.max() < 0.5):
        return None
    return fit.alone if judges_alone else fit.shared


PIPELINE = TextClassifier
