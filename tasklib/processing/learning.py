"""Learning classes from a few labelled embeddings, by ridge regression. `./build.sh bench few_shot` says why so."""

from collections.abc import Sequence

import numpy as np

from tasklib.core.tensors import Array
from tasklib.processing.activation import softmax

_PENALTY = 0.01
"""As a share of the examples' variance."""
_SHARPNESS = 6.0
"""The outputs are near 1 for the right class and 0 for the others. This turns them into probabilities."""


class Learner:
    """Each label counts the same, however many examples it has."""

    def __init__(self, vectors: Array, labels: Sequence[str]) -> None:
        self.labels = tuple(dict.fromkeys(labels))
        places = {label: place for place, label in enumerate(self.labels)}
        classes = np.array([places[label] for label in labels])
        shares = 1 / (np.bincount(classes)[classes] * len(self.labels))
        self._centre = shares @ vectors

        scale = np.sqrt(shares)[:, np.newaxis]
        inputs = (vectors - self._centre) * scale
        penalty = _PENALTY * float((inputs * inputs).sum()) + 1e-12  # All the examples may be the same.
        # Both forms give the same weights. Each inverts a matrix as large as one side of the inputs.
        if len(inputs) < inputs.shape[1]:
            targets = (classes[:, np.newaxis] == np.arange(len(self.labels))) - 1 / len(self.labels)
            self._weights = inputs.T @ _inverse(inputs @ inputs.T, penalty) @ (targets * scale)
        else:
            # With thousands of labels, the targets would fill the memory. Their product with the inputs is these sums.
            sums = np.zeros((len(self.labels), inputs.shape[1]))
            np.add.at(sums, classes, inputs * scale)
            self._weights = _inverse(inputs.T @ inputs, penalty) @ sums.T

    def scores(self, vector: Array) -> Array:
        return softmax(_SHARPNESS * ((vector - self._centre) @ self._weights))


def _inverse(matrix: Array, penalty: float) -> Array:
    """Gauss-Jordan elimination, since the script tag's numpy has no LAPACK. The penalty keeps pivots positive."""
    size = len(matrix)
    rows = np.hstack([matrix + penalty * np.eye(size), np.eye(size)])
    for pivot in range(size):
        row = rows[pivot, pivot:] / rows[pivot, pivot]
        rows[:, pivot:] -= np.outer(rows[:, pivot], row)
        rows[pivot, pivot:] = row
    return rows[:, size:]
