"""What `predict` returns. One type per task, whatever the runtime."""

from dataclasses import dataclass, field, is_dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Result:
    """The base of every task's result."""

    def to_dict(self) -> dict[str, Any]:
        """The result in JavaScript's spelling, as plain lists and dicts: ready for `json.dumps`."""
        return {
            name: value.ravel().tolist() if isinstance(value, np.ndarray) else value
            for name, value in respell(self).items()
        }


@dataclass(frozen=True)
class Category:
    class_name: str
    score: float


@dataclass(frozen=True)
class ClassificationResult(Result):
    """The classes of a picture or a text, best first."""

    classes: list[Category]


@dataclass(frozen=True)
class BoundingBox:
    """A box in the upright picture's own pixels, measured from its top left corner."""

    origin_x: float
    origin_y: float
    width: float
    height: float


@dataclass(frozen=True)
class DetectedObject:
    class_name: str
    score: float
    bounding_box: BoundingBox


@dataclass(frozen=True)
class DetectionResult(Result):
    """The objects in a picture, best first."""

    objects: list[DetectedObject]


@dataclass(frozen=True)
class Color:
    r: int
    g: int
    b: int


@dataclass(frozen=True, eq=False)
class SegmentationResult(Result):
    """A class for each pixel of a `width` by `height` grid that is laid over the picture."""

    width: int
    height: int
    legend: dict[str, Color] = field(repr=False)
    segmentation_map: NDArray[np.uint8] = field(repr=False)
    """height x width x RGBA, in the legend's colours."""
    mask: NDArray[np.uint8 | np.uint16] = field(repr=False)
    """height x width, an index into `labels`."""
    labels: list[str]


@dataclass(frozen=True)
class Sentiment:
    result: bool | None
    """Whether the label applies, or None when neither side passes the threshold."""
    probabilities: list[float]
    """Of no, and of yes."""


@dataclass(frozen=True)
class SentimentResult(Result):
    """A verdict on each label that the model knows."""

    sentiment_labels: dict[str, Sentiment]


@cache
def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def respell(value: Any) -> Any:
    """Turn dataclasses into dicts with camelCase keys. A dict's own keys are labels, and stay as they are."""
    if isinstance(value, (str, float, int)):
        return value
    if isinstance(value, (list, tuple)):
        return [respell(item) for item in value]
    if isinstance(value, dict):
        return {key: respell(item) for key, item in value.items()}
    if is_dataclass(value):
        return {camel_case(name): respell(item) for name, item in vars(value).items()}
    return value
