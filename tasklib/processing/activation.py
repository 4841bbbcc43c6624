"""From a model's raw numbers to probabilities. Whether they are logits is decided once, at load."""

from collections.abc import AsyncIterable

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.recipe import Recipe, ScoreRecipe
from tasklib.core.tensors import Array, TensorSpec

_TOLERANCE = 0.02
"""How far rounding, quantisation or cubic resampling may carry a probability, or a sum of them."""
_LEAST_PROBES = 3
_CONVINCING_COUNT = 24
"""A few logits can lie in 0..1 by chance, but not this many."""


def sigmoid(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))  # The usual form overflows.


def softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def check_numbers(values: Array) -> Array:
    """NaN passes no threshold, so it would look like a result in which nothing was found."""
    if not np.isfinite(values).all():
        raise ModelError("it gave NaN or infinity. Its weights may be damaged, or may overflow on this backend.")
    return values


def are_probabilities(values: Array) -> bool:
    return bool(values.min(initial=0) >= -_TOLERANCE and values.max(initial=0) <= 1 + _TOLERANCE)


async def decide_activation(recipe: Recipe, output: TensorSpec, probes: AsyncIterable[Array]) -> Recipe:
    """Return a recipe that says what the output holds, or ask for `activation`.

    `probes` yields that output for made-up inputs, with the classes last. It is run only if nothing else tells.
    """
    if recipe.scores.activation:
        return recipe
    if recipe.scores.calibration:  # It is fitted to the raw numbers.
        return recipe | Recipe(scores=ScoreRecipe(activation="none"))
    if recipe.scores.logits is not None:
        return recipe
    if output.name == "logits":
        return recipe | Recipe(scores=ScoreRecipe(logits=True))

    seen: list[Array] = []
    async for raw in probes:
        if not are_probabilities(check_numbers(raw)):
            return recipe | Recipe(scores=ScoreRecipe(logits=True))
        seen.append(raw)
        sum_to_one = raw.shape[-1] > 1 and all(np.abs(it.sum(axis=-1) - 1).max() <= _TOLERANCE for it in seen)
        if len(seen) >= _LEAST_PROBES and (sum_to_one or sum(it.size for it in seen) >= _CONVINCING_COUNT):
            return recipe | Recipe(scores=ScoreRecipe(logits=False))
    raise ModelError(
        "the model does not say whether it gives logits or probabilities. Pass `activation` to load: "
        '"softmax" or "sigmoid" for logits, and "none" for probabilities.'
    )


def activate(raw: Array, recipe: Recipe) -> Array:
    """Return probabilities over the last axis."""
    raw = raw.astype(np.float32, copy=False)
    activation = recipe.scores.activation
    if activation is None and recipe.scores.logits:
        activation = "sigmoid" if recipe.scores.multi_label or raw.shape[-1] == 1 else "softmax"
    if activation == "softmax":
        with np.errstate(invalid="ignore"):
            return check_numbers(softmax(raw))
    if activation == "sigmoid":
        return check_numbers(sigmoid(raw))
    check_numbers(raw)
    if activation is None and not are_probabilities(raw):
        raise ModelError("it seemed to give probabilities, but gave a score outside 0..1. Pass `activation` to load.")
    return raw
