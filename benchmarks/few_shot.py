"""How well each way of learning from a few examples does on scikit-learn's digits, embedded by DINOv2."""

import asyncio

import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

import tasklib
from benchmarks.tables import head, row
from tasklib.core.tensors import Array
from tasklib.processing.learning import Learner
from tools.harness.exports import converted

_PICTURES = 600
_DRAWS = 20


async def _embedded(pictures: Array) -> Array:
    model = await tasklib.load("image-embedding", converted("dinov2"))
    return np.array([result.embedding for result in await model.predict_batch(list(pictures))])


def main() -> None:
    digits = load_digits()
    classes = digits.target[:_PICTURES]
    vectors = asyncio.run(_embedded((255 - 15 * digits.images[:_PICTURES]).astype(np.uint8)))
    random = np.random.default_rng(0)  # noqa: TID251 (It runs on CPython.)
    head("Examples of each digit", "Ours (ridge)", "Nearest", "3 nearest", "Nearest mean", "Logistic", "Our mean score")
    for count in (1, 3, 5, 10, 20):
        draws = []
        for _ in range(_DRAWS):
            known = np.concatenate([random.permutation(np.flatnonzero(classes == it))[:count] for it in range(10)])
            draws.append(_accuracies(vectors, classes, known))
        row(count, *(f"{share:.1%}" for share in np.mean(draws, axis=0)))


def _accuracies(vectors: Array, classes: Array, known: Array) -> list[float]:
    rest, wanted = np.delete(vectors, known, axis=0), np.delete(classes, known)
    learner = Learner(vectors[known], list(map(str, classes[known])))
    scores = np.array([learner.scores(vector) for vector in rest])
    others = [KNeighborsClassifier(1), KNeighborsClassifier(3, weights="distance")]
    others += [NearestCentroid() if len(known) > 10 else others[0], LogisticRegression(C=100, max_iter=1000)]
    found = [scores.argmax(axis=1), *(other.fit(vectors[known], classes[known]).predict(rest) for other in others)]
    return [*(float(np.mean(each == wanted)) for each in found), float(scores.max(axis=1).mean())]
