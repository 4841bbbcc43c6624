"""A classifier's chosen classes as columns. A thousand records would cost a page a small model's whole time again."""

from typing import NamedTuple

from tasklib.core.tensors import Array
from tasklib.results.classes import Category


class Ranking(NamedTuple):
    """A column for each field of `Category`, best first."""

    names: list[str]
    scores: Array
    indices: Array

    def categories(self) -> list[Category]:
        return list(map(Category, self.names, self.scores.tolist(), self.indices.tolist()))
