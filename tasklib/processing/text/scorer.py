"""From texts to a score for each of a classifier's own classes."""

from collections.abc import AsyncIterator, Sequence

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array
from tasklib.processing.activation import check_numbers
from tasklib.processing.labels import SWAPPED, would_swap
from tasklib.processing.network import Network, wrong_task_error
from tasklib.processing.scores import class_count, class_scores, prepare_classifier, with_fitted_labels
from tasklib.processing.text.reader import TextReader, Window, mean_of, takes_whole_texts
from tasklib.processing.text.tokens import takes_sparse_tokens, takes_tokens

TEXT_OPTIONS = ("labels", "vocab", "lowercase", "activation")
"""The options of `load` that a task which scores texts takes."""

_PROBES = (
    "a wonderful film, the best of the year",
    "this is awful and i hate it",
    "the parcel left the depot on 3 may",
    "no",
    "what time is it?",
    "thank you " * 20,
)


class ClassScorer:
    """Scores texts with a model that has one output for all classes, or as Toxicity has, a head for each."""

    def __init__(self, network: Network, recipe: Recipe) -> None:
        self._signature = signature = network.signature
        self._has_heads = takes_sparse_tokens(signature) and len(signature.outputs) > 1
        reads_text = takes_whole_texts(signature) or takes_tokens(signature)
        gives_answers = any("start" in output.name for output in signature.outputs)
        is_classifier = reads_text and class_count(signature) is not None
        if gives_answers or not (is_classifier or self._has_heads):
            needs = "a text or its tokens as its input, and a score for each class as its output"
            raise wrong_task_error(signature, needs)

        if self._has_heads:
            recipe = Recipe(labels=tuple(output.name.split("/")[0] for output in signature.outputs)) | recipe
        self._recipe = recipe
        self._reader = TextReader(network, recipe, None if self._has_heads else [0], also_required=("labels",))

    async def prepare(self) -> tuple[str, ...]:
        """Decide how the outputs are read, and return a label for each class."""
        if self._has_heads:
            self._recipe = with_fitted_labels(self._recipe, len(self._signature.outputs))
        else:
            self._recipe = await prepare_classifier(self._recipe, self._signature, self._probe_scores)
        return self._recipe.labels or ()

    async def scores(self, texts: Sequence[object], labels: Sequence[str]) -> list[Array | None]:
        """A text with no word in it gets None, since a model would only repeat its bias."""
        count = len(self._recipe.labels or ())
        if len(labels) != count:
            raise InputError(f"`labels` has {len(labels)} names, and this model has {count} classes.")
        if would_swap(self._recipe.labels or (), labels):
            raise InputError(f"This model's classes are fixed, and {SWAPPED}")
        read = await self._reader.read(texts, self._window_scores)
        return [self._pooled(windows) if windows else None for windows in read]

    async def _probe_scores(self) -> AsyncIterator[Array]:
        for text in _PROBES:
            [windows] = await self._reader.read([text], lambda _, outputs: outputs[0].ravel(), is_probe=True)
            for window in windows:
                yield window.value

    def _window_scores(self, _: Window, outputs: list[Array]) -> Array:
        if self._has_heads:  # A head gives the probability of no, and then of yes.
            return check_numbers(np.array([head[-1] for head in outputs]))
        return class_scores(outputs[0], self._recipe)

    def _pooled(self, windows: Sequence[Window]) -> Array:
        scores = self._recipe.scores
        if self._has_heads or scores.multi_label or scores.activation == "sigmoid":
            # A label that holds anywhere holds for the text.
            return np.asarray(np.max([window.value for window in windows], axis=0))
        return mean_of(windows)
