"""Following objects from frame to frame, and evening out the jitter of their points."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, TypeVar

import numpy as np

from tasklib.core.geometry import Moment
from tasklib.core.tensors import Array
from tasklib.processing.vision.gaps import REMEMBERED_FRAMES, Gaps
from tasklib.processing.vision.scenes import Change, Scenes
from tasklib.results import BoundingBox, DetectionResult, InstanceSegmentationResult, LandmarkResult

R = TypeVar("R", DetectionResult, InstanceSegmentationResult, LandmarkResult)

USUAL_FRAME_SECONDS = 1 / 30
"""What is assumed of a stream that has no clock."""

_LEAST_OVERLAP = 0.2

# The one-euro filter's settings, as MediaPipe has them.
_CUTOFF_AT_REST = 0.05
_CUTOFF_FOR_SPEED = 80
_CUTOFF_OF_SPEED = 1


def overlap(one: BoundingBox, other: BoundingBox) -> float:
    """The area that two boxes share, as a part of the area that they cover."""
    across = min(one.origin_x + one.width, other.origin_x + other.width) - max(one.origin_x, other.origin_x)
    down = min(one.origin_y + one.height, other.origin_y + other.height) - max(one.origin_y, other.origin_y)
    if across <= 0 or down <= 0:
        return 0
    return across * down / (one.width * one.height + other.width * other.height - across * down)


def bounds(points: Array) -> tuple[float, float, float, float]:
    """Return the left, top, right and bottom of some points."""
    xs, ys = points.T[:2].tolist()  # On so few numbers, starting numpy's reductions takes longer.
    return min(xs), min(ys), max(xs), max(ys)


@dataclass
class _Seen:
    class_name: str
    box: BoundingBox
    frame: int


class Identities:
    """Gives each object the number of the one that was most nearly in its place before."""

    def __init__(self, *, by_class: bool = True) -> None:
        self._by_class = by_class
        self._known: dict[int, _Seen] = {}
        self._numbers = count(1)
        self._frame = 0

    def forget(self) -> None:
        """No later object gets an earlier one's number."""
        self._known.clear()

    def track_ids(self, objects: Sequence[Any]) -> list[int]:
        """Return the number of each of one frame's objects."""
        self._frame += 1
        self._known = {key: it for key, it in self._known.items() if self._frame - it.frame <= REMEMBERED_FRAMES}
        pairs = [
            (seen.frame, overlap(found.bounding_box, seen.box), index, number)
            for index, found in enumerate(objects)
            for number, seen in self._known.items()
            if seen.class_name == found.class_name or not self._by_class
        ]
        numbers: dict[int, int] = {}
        for _, shared, index, number in sorted(pairs, reverse=True):  # Those that were seen last choose first.
            if shared >= _LEAST_OVERLAP and index not in numbers and number not in numbers.values():
                numbers[index] = number

        track_ids = []
        for index, found in enumerate(objects):
            number = numbers.get(index) or next(self._numbers)
            self._known[number] = _Seen(found.class_name, found.bounding_box, self._frame)
            track_ids.append(number)
        return track_ids


class Smoother:
    """A one-euro filter: it averages much while points rest, and hardly at all while they move."""

    def __init__(self, first: Array) -> None:
        self._raw = self._smoothed = first
        self._speed = np.zeros_like(first)

    def smoothed(self, points: Array, seconds: float) -> Array:
        """`seconds` have passed since the last points. Speeds are measured against the object's size."""
        left, top, right, bottom = bounds(points)
        size = (right - left + bottom - top) / 2 or 1
        speed = (points - self._raw) / np.float32(seconds * size)
        self._speed += _share(_CUTOFF_OF_SPEED, seconds) * (speed - self._speed)
        cutoff = _CUTOFF_AT_REST + _CUTOFF_FOR_SPEED * np.abs(self._speed)
        self._smoothed = self._smoothed + _share(cutoff, seconds) * (points - self._smoothed)
        self._raw = points
        return np.array(self._smoothed)


def _share(cutoff: Any, seconds: float) -> Any:
    """How much of a new value a low-pass filter lets through."""
    turn = 2 * math.pi * seconds * cutoff
    return turn / (turn + 1)


class PointTracker:
    """Numbers the landmark objects of one stream, and smooths their points."""

    def __init__(self) -> None:
        self._identities = Identities(by_class=False)  # A hand's side can flicker.
        self._smoothers: dict[tuple[int, str], Smoother] = {}
        self._time: float | None = None

    def follow(self, objects: Sequence[Any], time: float | None, change: Change, *, smooth: bool) -> list[Any]:
        if change is Change.CUT:
            self._identities.forget()
        seconds = USUAL_FRAME_SECONDS if time is None or self._time is None else time - self._time
        seconds, self._time = seconds if seconds > 0 else USUAL_FRAME_SECONDS, time
        earlier, self._smoothers = self._smoothers if change is Change.MOTION else {}, {}
        followed = []
        for found, track_id in zip(objects, self._identities.track_ids(objects), strict=True):
            changes = {}
            for name in ("points", "world_points") if smooth else ():
                if (points := getattr(found, name)) is None:
                    continue
                smoother = earlier.get((track_id, name))
                if smoother:
                    changes[name] = smoother.smoothed(points, seconds)
                self._smoothers[track_id, name] = smoother or Smoother(points.copy())
            followed.append(replace(found, track_id=track_id, **changes))
        return followed


class BoxTracker:
    """Numbers the objects that a detector finds in one stream."""

    def __init__(self) -> None:
        self.scenes = Scenes()
        self._identities = Identities()

    def follow(self, objects: Sequence[Any], change: Change) -> list[Any]:
        if change is Change.CUT:
            self._identities.forget()
        numbered = zip(objects, self._identities.track_ids(objects), strict=True)
        return [replace(found, track_id=track_id) for found, track_id in numbered]


def remembering(predict: Callable[..., Awaitable[R]], memory: object) -> Callable[..., Awaitable[R]]:
    """Return what takes the place of a task's `predict` in one stream. That gets the memory with each moment."""
    gaps = Gaps()

    async def predict_frame(moment: Moment, image: object, **options: Any) -> R:
        result = await predict(image, (memory, moment), **options)
        lost = gaps.lost_boxes(result.objects, follows=moment.follows)
        return replace(result, lost_boxes=lost) if lost else result

    return predict_frame
