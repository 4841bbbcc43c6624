"""From texts to a score for each label: by a classifier, by a head for each label, or by likeness to the labels."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from tasklib.errors import InputError
from tasklib.recipe import Recipe
from tasklib.runtimes.engine import Engine
from tasklib.tasks.pipeline import Pipeline, R_co
from tasklib.tasks.scores import check_class_count, class_count, class_scores, softmax
from tasklib.tasks.texts import TextReader, Window, mean_of, takes_whole_texts
from tasklib.tasks.tokens import takes_sparse_tokens, takes_tokens
from tasklib.tensors import Array

_SHARPNESS = 20
"""What sentence encoders' cosines are multiplied by in their training."""
_REMEMBERED_LABELS = 10_000


class TextPipeline(Pipeline[R_co]):
    INPUTS = ("text",)
    LOAD_OPTIONS = ("labels", "vocab", "activation")

    def __init__(self, engine: Engine, recipe: Recipe) -> None:
        super().__init__(engine, recipe)
        signature, first = engine.signature, engine.signature.outputs[0]
        self._embeds = len(first.shape or ()) == 3 and first.name != "logits" and "labels" in self.DEFAULTS
        self._has_heads = takes_sparse_tokens(signature) and len(signature.outputs) > 1
        count = len(signature.outputs) if self._has_heads else -1 if self._embeds else class_count(signature)
        takes_text = takes_whole_texts(signature)
        is_for_answers = "start" in str([output.name for output in signature.outputs])
        if count is None or is_for_answers or not (takes_text or takes_tokens(signature) or self._has_heads):
            raise self.misfit("a text or its tokens as its input, and a score for each class as its output")
        if self._has_heads:
            self.recipe = Recipe(labels=tuple(output.name.split("/")[0] for output in signature.outputs)) | recipe
        if not recipe.foreign_tokenizer:
            self.recipe.require(*("labels",) * (not self._embeds), *("vocab",) * (not takes_text))
        self._reader = TextReader(self)
        check_class_count(count, self.recipe)
        self._label_vectors: dict[str, Array] = {}

    @abstractmethod
    def result(self, scores: Array, labels: Sequence[str], **options: Any) -> R_co: ...

    async def predict(self, text: str, **options: Any) -> R_co:
        return (await self.predict_batch([(text,)], **options))[0]

    async def predict_batch(self, batch: Sequence[tuple[Any, ...]], **options: Any) -> Sequence[R_co]:
        texts, labels = [text for (text,) in batch], options.pop("labels", None) or self.labels
        if self._embeds:
            targets = await self._vectors_of_labels(labels)
            scores = [softmax(_SHARPNESS * targets @ vector) for vector in await self._vectors(texts)]
        elif len(labels) != len(self.labels):
            raise InputError(f"`labels` has {len(labels)} names, and this model has {len(self.labels)} classes.")
        else:
            scores = [self._pooled(windows) for windows in await self._reader.read(texts, self._scores)]
        return [self.result(row, labels, **options) for row in scores]

    def _scores(self, _: Window, outputs: list[Array]) -> Array:
        return np.array([head[-1] for head in outputs]) if self._has_heads else class_scores(outputs[0], self.recipe)

    def _pooled(self, windows: Sequence[Window]) -> Array:
        if self._has_heads or self.recipe.activation == "sigmoid":  # A label that holds anywhere holds for the text.
            return np.asarray(np.max([window.value for window in windows], axis=0))
        return mean_of(windows)

    async def _vectors(self, texts: Sequence[object]) -> list[Array]:
        read = await self._reader.read(texts, lambda window, outputs: outputs[0][: len(window.ids)].mean(axis=0))
        return [vector / np.linalg.norm(vector) for vector in map(mean_of, read)]

    async def _vectors_of_labels(self, labels: Sequence[str]) -> Array:
        if not labels:
            raise InputError("This model has no classes of its own. Pass `labels`, to load or to predict.")
        if len(self._label_vectors) > _REMEMBERED_LABELS:
            self._label_vectors = {}
        known = self._label_vectors
        for label in labels:
            if label not in known:  # One by one: in an int8 model, a row's numbers depend a little on its batch.
                [known[label]] = await self._vectors([label])
        return np.array([known[label] for label in labels])
