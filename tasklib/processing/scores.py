"""A score for each of a classifier's labels, and from scores to the chosen few."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

import numpy as np

from tasklib.core.errors import InputError, suggestion
from tasklib.core.recipe import Calibration, Recipe
from tasklib.core.tensors import Array, Signature
from tasklib.processing.activation import activate, decide_activation, sigmoid
from tasklib.processing.labels import fit_labels, mismatch
from tasklib.results import ClassificationResult
from tasklib.results.ranking import Ranking

CHOICE_DEFAULTS = {"max_results": None, "score_threshold": 0.0, "allowlist": None, "denylist": None}
"""The options of `rank`, with their defaults."""


async def prepare_classifier(recipe: Recipe, signature: Signature, probe: Callable[[], AsyncIterator[Array]]) -> Recipe:
    """Fit the labels to a classifier's scores, and decide their activation. `probe` runs it on made-up inputs."""
    count = class_count(signature)
    if count is None or count == -1:
        count = (await anext(probe())).size
    return await decide_activation(with_fitted_labels(recipe, count), signature.outputs[0], probe())


def class_scores(raw: Array, recipe: Recipe) -> Array:
    """A score for each label, from one input's row of a classifier's output."""
    raw = raw.ravel()
    check_class_count(len(raw), recipe)
    label_count = len(recipe.labels or ())
    scores = activate(raw[-label_count:], recipe)  # A background that has no label is left out.
    if len(scores) < label_count:  # One score is the probability of the second of two classes.
        scores = np.array([1 - scores[0], scores[0]])
    return calibrate(scores, np.arange(label_count), recipe.scores.calibration)


def class_count(signature: Signature) -> int | None:
    """How many scores the first output has: -1 when only running will tell, None when it holds no scores."""
    output = signature.outputs[0]
    if output.shape is None:
        return -1
    without_batch = output.shape[1:] if len(output.shape) > 1 else output.shape
    sizes = [size for size in without_batch if size != 1]
    if len(sizes) > 1 or output.datatype == "BYTES":
        return None
    return sizes[0] if sizes else 1


def with_fitted_labels(recipe: Recipe, count: int) -> Recipe:
    """Return the recipe with a label for each of a model's scores."""
    return recipe | Recipe(labels=fit_labels(recipe.labels or (), count, also=_other_label_counts(count, recipe)))


def check_class_count(count: int, recipe: Recipe) -> None:
    """A model can give other sizes than it declares."""
    labels = recipe.labels or ()
    if len(labels) not in (count, *_other_label_counts(count, recipe)):
        raise mismatch(count, labels)


def _other_label_counts(count: int, recipe: Recipe) -> list[int]:
    if count == 1:  # One score is the probability of the second of two classes.
        return [2]
    return [count - 1] if recipe.scores.unlabelled_background else []


def calibrate(scores: Array, classes: Array, calibration: Calibration | None) -> Array:
    if calibration is None:
        return scores
    table = np.vstack([calibration.sigmoids, np.full(4, np.nan)])  # The last row serves unlisted classes.
    scale, slope, offset, least = table[np.minimum(classes, len(table) - 1)].T
    transformed = scores.astype(np.float64)
    if calibration.transform != "identity":
        transformed = np.log(np.maximum(transformed, 1e-16))
    if calibration.transform == "logit":
        transformed -= np.log(np.maximum(1 - scores.astype(np.float64), 1e-16))
    return np.where(scores >= least, scale * sigmoid(slope * transformed + offset), calibration.default_score)


def check_named(option: str, names: Sequence[str], labels: Sequence[str]) -> None:
    if unknown := sorted(set(names).difference(labels)):
        name = unknown[0]
        raise InputError(f"`{option}` has {name!r}, which is no label of this model.{suggestion(name, labels)}")


def permitted(labels: Sequence[str], allowlist: Sequence[str] | None, denylist: Sequence[str] | None) -> Array:
    """Whether each class may appear in a result."""
    if not allowlist and not denylist:
        return np.ones(len(labels), bool)
    check_named("allowlist", allowlist or (), labels)
    check_named("denylist", denylist or (), labels)
    wanted = set(allowlist or labels).difference(denylist or ())
    return np.array([label in wanted for label in labels])


def best_first(scores: Array, eligible: Array) -> Array:
    """The indices of the eligible scores. Equal ones keep their order."""
    [indices] = eligible.nonzero()
    return indices[(-scores[indices]).argsort(kind="stable")]


def choose(scores: Array, labels: Sequence[str], **choice: Any) -> ClassificationResult:
    return ClassificationResult(rank(scores, labels, **choice).categories())


def rank(
    scores: Array,
    labels: Sequence[str],
    *,
    max_results: int | None,
    score_threshold: float,
    allowlist: Sequence[str] | None,
    denylist: Sequence[str] | None,
) -> Ranking:
    eligible = scores >= score_threshold
    if allowlist or denylist:
        eligible &= permitted(labels, allowlist, denylist)
    chosen = best_first(scores, eligible)[:max_results]
    names = [labels[index] for index in chosen.tolist()]
    return Ranking(names, np.minimum(scores[chosen], 1), chosen)
