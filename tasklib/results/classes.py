"""The results that tasks with any kind of input share."""

import re
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tasklib.results.base import Result
from tasklib.results.boxes import PictureSize
from tasklib.results.marks import Numbers, occasional
from tasklib.results.notebook import Row
from tasklib.results.shapes import Shape


@dataclass(frozen=True)
class Category:
    class_name: str
    score: float
    class_index: int | None = occasional()
    """Its place among the model's labels."""


@dataclass(frozen=True)
class ClassificationResult(Result):
    """The classes of an image or a text, best first."""

    classes: list[Category]
    _: KW_ONLY
    picture_size: PictureSize | None = occasional()

    _SHAPES = (Shape("tags", "classes"),)
    _BRIEF_ROWS = 5

    def _rows(self) -> Iterator[Row]:
        return (Row(found.score, found.class_name) for found in self.classes)


@dataclass(frozen=True, eq=False, repr=False)
class EmbeddingResult(Result):
    """Where a text or an image lies among others."""

    embedding: Annotated[NDArray[np.float32], Numbers()]
    """Its length is one, so the dot product of two is their cosine."""
    _: KW_ONLY
    picture_size: PictureSize | None = occasional()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """With this, `np.array(results)` is a matrix with a row for each."""
        return np.array(self.embedding, dtype) if copy else np.asarray(self.embedding, dtype)

    def __repr__(self) -> str:
        return f"EmbeddingResult({next(self._rows()).text})"

    def to_rows(self) -> list[dict[str, Any]]:
        return [{f"embedding_{place}": number for place, number in enumerate(self.embedding.tolist())}]

    def _rows(self) -> Iterator[Row]:
        first = ", ".join(f"{number:.3f}" for number in self.embedding[:4])
        yield Row(None, f"{len(self.embedding)} numbers: {first}, ...")


@dataclass(frozen=True)
class Match:
    position: int
    """How many items were added before it. Removing others does not change that."""
    label: str | None
    score: float
    """The cosine, from -1 to 1."""
    name: str | None
    """What it was added under, if anything."""


@dataclass(frozen=True)
class SearchResult(Result):
    """The items of an index that are nearest to a query, best first."""

    matches: list[Match]

    def _rows(self) -> Iterator[Row]:
        for match in self.matches:
            label = f" ({match.label})" if match.label else ""
            yield Row(match.score, f"#{match.position} {match.name or ''}".strip() + label)


def is_background(name: str) -> bool:
    """Whether it is one of the names that data sets give to "nothing"."""
    pattern = r"_*(background|bg|none|nothing|n/a|void|unlabell?ed|unknown|\?+)?_*"
    return re.fullmatch(pattern, name, re.IGNORECASE) is not None
