"""From texts to a score for any labels, by how like each label a sentence encoder finds them."""

from collections.abc import Sequence

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array, Signature
from tasklib.processing.activation import sigmoid, softmax
from tasklib.processing.embedding import Pooler, of_length_one, pools_itself
from tasklib.processing.network import Network
from tasklib.processing.text.encoder import TextEncoder
from tasklib.processing.text.tokens import takes_tokens
from tasklib.processing.text.zero_shot import UNREADABLE_LABEL, Fit, Meaning

_SHARPNESS = 20
"""What sentence encoders' cosines are multiplied by in their training."""
_EVEN_COSINE = 0.2
"""The likeness at which a label that is scored by itself gets one half."""
_REMEMBERED_TEXTS = 10_000


def is_encoder(signature: Signature) -> bool:
    """Whether the model gives a vector for each token, or pools those itself."""
    first = signature.outputs[0]
    has_token_vectors = len(first.shape or ()) == 3 and first.name != "logits"
    return takes_tokens(signature) and (has_token_vectors or pools_itself(signature))


class LikenessScorer:
    def __init__(self, network: Network, recipe: Recipe) -> None:
        self._gives_cosines = recipe.scores.activation == "none"
        pooler = Pooler.over_tokens(network.signature, recipe.embedding.pooling or "mean")
        self._encoder = TextEncoder(network, recipe, pooler)
        self._known_vectors: dict[str, Array] = {}

    async def fits(self, texts: Sequence[object], meanings: Sequence[Meaning]) -> list[Fit | None]:
        """A text with no word in it gets None."""
        if not meanings:
            raise InputError("This model has no classes of its own. Pass `labels`, to load or to predict.")
        targets = np.array(
            [of_length_one(np.sum([await self._vector(it) for it in each], axis=0)) for each in meanings]
        )
        return [
            None if vector is None else self._fit(targets @ vector) for vector in await self._encoder.vectors(texts)
        ]

    def _fit(self, cosines: Array) -> Fit:
        alone = sigmoid(_SHARPNESS * (cosines - _EVEN_COSINE))
        if self._gives_cosines:
            return Fit(np.clip(cosines, 0, 1), alone)
        return Fit(softmax(_SHARPNESS * cosines) if len(cosines) > 1 else alone, alone)  # A lone label has no rival.

    async def _vector(self, text: str) -> Array:
        vector = self._known_vectors.get(text)
        if vector is None:
            [vector] = await self._encoder.vectors([text])
            if vector is None:
                raise InputError(UNREADABLE_LABEL)
            if len(self._known_vectors) > _REMEMBERED_TEXTS:
                self._known_vectors.clear()
            self._known_vectors[text] = vector
        return vector
