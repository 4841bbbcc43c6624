from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tasklib.results import DetectedObject, Result
from tasklib.results.marks import Offset
from tasklib.results.shapes import Shape


@dataclass(frozen=True, eq=False)
class CaptionResult(Result):
    spots: list[DetectedObject]
    scores: NDArray[np.float32]
    data: list[int]
    end: Annotated[int, Offset("caption")]

    _SHAPES = (Shape("boxes", "spots"),)
