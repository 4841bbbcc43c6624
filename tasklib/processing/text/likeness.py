"""From texts to a score for any labels, by how like each label a sentence encoder finds them."""

from collections.abc import Sequence

import numpy as np

from tasklib.errors import InputError
from tasklib.formats.labels import UNNAMED
from tasklib.processing.activation import check_numbers, sigmoid, softmax
from tasklib.processing.network import Network
from tasklib.processing.text.reader import TextReader, Window, mean_of
from tasklib.processing.text.tokens import takes_tokens
from tasklib.recipe import Recipe
from tasklib.tensors import Array, Signature

_SHARPNESS = 20
"""What sentence encoders' cosines are multiplied by in their training."""
_EVEN_COSINE = 0.2
"""The likeness at which a label that is scored by itself gets one half."""
_REMEMBERED_LABELS = 10_000


def is_encoder(signature: Signature) -> bool:
    """Whether the model gives a vector for each token."""
    first = signature.outputs[0]
    return takes_tokens(signature) and len(first.shape or ()) == 3 and first.name != "logits"


class LikenessScorer:
    def __init__(self, network: Network, recipe: Recipe) -> None:
        self._recipe = recipe
        self._reader = TextReader(network, recipe, wanted=[0])
        self._label_vectors: dict[str, Array] = {}

    async def prepare(self) -> tuple[str, ...]:
        """Return the labels that hold unless a call names others."""
        return tuple(name for name in self._recipe.labels or () if name != UNNAMED)

    async def scores(self, texts: Sequence[object], labels: Sequence[str]) -> list[Array | None]:
        """A text with no word in it gets None."""
        targets = await self._vectors_of_labels(labels)
        vectors = await self._vectors(texts)
        return [None if vector is None else self._activated(targets @ vector) for vector in vectors]

    def _activated(self, cosines: Array) -> Array:
        if self._recipe.scores.activation == "none":
            return np.clip(cosines, 0, 1)
        if self._recipe.scores.activation == "sigmoid":
            return sigmoid(_SHARPNESS * (cosines - _EVEN_COSINE))
        return softmax(_SHARPNESS * cosines)

    async def _vectors(self, texts: Sequence[object]) -> list[Array | None]:
        read = await self._reader.read(texts, _mean_over_tokens)
        return [_of_length_one(mean_of(windows)) if windows else None for windows in read]

    async def _vectors_of_labels(self, labels: Sequence[str]) -> Array:
        if not labels:
            raise InputError("This model has no classes of its own. Pass `labels`, to load or to predict.")
        if len(self._label_vectors) > _REMEMBERED_LABELS:
            self._label_vectors = {}
        known = self._label_vectors
        for label in labels:
            if label not in known:
                # One by one, because in an int8 model a row's numbers depend a little on its batch.
                [vector] = await self._vectors([label])
                if vector is None:
                    raise InputError("One of the `labels` is empty. Name each class in words.")
                known[label] = vector
        return np.array([known[label] for label in labels])


def _mean_over_tokens(window: Window, outputs: list[Array]) -> Array:
    return np.asarray(outputs[0][: len(window.ids)].mean(axis=0))


def _of_length_one(vector: Array) -> Array:
    return check_numbers(vector / np.sqrt(vector @ vector))
