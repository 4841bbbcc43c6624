"""The points of a body, and the lines between them, as BlazePose and COCO have them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tasklib.core.tensors import Array
from tasklib.results.coco import POINT_NAMES


class Skeleton(NamedTuple):
    names: tuple[str, ...]
    edges: Array


def _both_sides(*joints: str) -> list[str]:
    return [f"{side}_{joint}" for joint in joints for side in ("left", "right")]


def _skeleton(names: Sequence[str], lines: Sequence[str]) -> Skeleton:
    """Each line lists the points that it joins. One with a * in it is drawn on both sides."""
    spelled = dict.fromkeys(line.replace("*", f"{side}_") for line in lines for side in ("left", "right"))
    edges = [pair for line in spelled for pair in pairwise(map(names.index, line.split()))]
    return Skeleton(tuple(names), np.array(edges, np.int32))


_LIMBS = ("*wrist *elbow *shoulder *hip *knee *ankle", "left_shoulder right_shoulder", "left_hip right_hip")

BLAZEPOSE = _skeleton(
    [
        "nose",
        *(f"{side}_eye{part}" for side in ("left", "right") for part in ("_inner", "", "_outer")),
        *_both_sides("ear"),
        "mouth_left",
        "mouth_right",
        *_both_sides("shoulder", "elbow", "wrist", "pinky", "index", "thumb"),
        *_both_sides("hip", "knee", "ankle", "heel", "foot_index"),
    ],
    [
        *_LIMBS,
        "nose *eye_inner *eye *eye_outer *ear",
        "mouth_left mouth_right",
        "*thumb *wrist *pinky *index *wrist",
        "*ankle *heel *foot_index *ankle",
    ],
)
_COCO = _skeleton(
    list(POINT_NAMES),
    [*_LIMBS, "nose *eye *ear"],
)


def of_keypoints(count: int) -> Skeleton:
    """A model with 17 keypoints is taken to have COCO's. Any other's are named by their indices, and not joined."""
    if count == len(_COCO.names):
        return _COCO
    return Skeleton(tuple(map(str, range(count))), np.zeros((0, 2), np.int32))
