"""The results that find objects in a picture."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tasklib.errors import InputError, suggestion
from tasklib.results.base import Result
from tasklib.results.marks import OCCASIONAL, Points, Rows
from tasklib.results.notebook import Row
from tasklib.results.shapes import Shape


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
    points: Points | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """Its keypoints, where the model gives them. The result names them."""
    track_id: int | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """In a stream, a number that stays with it from frame to frame."""


@dataclass(frozen=True)
class DetectionResult(Result):
    """The objects in a picture, best first."""

    objects: list[DetectedObject]
    point_names: tuple[str, ...] | None = field(
        default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL
    )

    _SHAPES = (Shape("boxes", "objects"),)

    def point(self, found: DetectedObject, name: str) -> NDArray[np.float32]:
        """Return the x, y and z of one of an object's points, or raise `InputError` if none has that name."""
        return _point(found.points, self.point_names, name)

    def _rows(self) -> Iterator[Row]:
        return map(_box_row, self.objects)


def _point(points: Points | None, names: tuple[str, ...] | None, name: str) -> NDArray[np.float32]:
    if points is None or names is None or name not in names:
        raise InputError(f"No point is called {name!r}.{suggestion(name, names or ()) or ' See `point_names`.'}")
    return np.asarray(points[names.index(name)])


def _box_row(found: "DetectedObject | LandmarkObject") -> Row:
    left, top, width, height = map(round, vars(found.bounding_box).values())
    return Row(found.score, f"{found.class_name}, {width}x{height} at ({left}, {top})")


@dataclass(frozen=True, eq=False)
class Mask:
    """Which pixels of an area belong to something."""

    width: int
    height: int
    data: NDArray[np.uint8] = field(repr=False)
    """height x width: 1 where the object is, and 0 elsewhere."""


@dataclass(frozen=True)
class SegmentedObject(DetectedObject):
    mask: Mask
    """It covers the box, whose edges are rounded to whole pixels for that."""


@dataclass(frozen=True)
class InstanceSegmentationResult(Result):
    """The objects in a picture, best first, each with its pixels."""

    objects: list[SegmentedObject]

    _SHAPES = (Shape("boxes", "objects"),)

    def _rows(self) -> Iterator[Row]:
        return map(_box_row, self.objects)


@dataclass(frozen=True, eq=False)
class LandmarkObject:
    """A face, a hand or a body."""

    class_name: str
    score: float
    bounding_box: BoundingBox
    points: Points = field(repr=False)
    """In the upright picture's pixels. z is on the same scale, and is smaller nearer the camera."""
    world_points: Points | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """For a hand or a body: the points in metres, measured from its centre."""
    visibility: list[float] | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """For a body: how likely each point is to be in view."""
    blendshapes: dict[str, float] | None = field(
        default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL
    )
    """For a face, if the model has them: how far each expression holds, from 0 to 1."""
    track_id: int | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """In a stream, a number that stays with it from frame to frame."""


@dataclass(frozen=True, eq=False)
class LandmarkResult(Result):
    """The faces, hands or bodies in a picture, best first."""

    objects: list[LandmarkObject]
    point_names: tuple[str, ...] = field(repr=False)
    edges: Annotated[NDArray[np.int32], Rows(2)] = field(repr=False)
    """The pairs of points that make the skeleton or the mesh."""
    mask: Mask | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """If it was asked for, the pixels of the whole picture that the bodies cover."""

    _SHAPES = (Shape("points", "objects"),)

    def point(self, found: LandmarkObject, name: str) -> NDArray[np.float32]:
        """Return the x, y and z of one of an object's points, or raise `InputError` if none has that name."""
        return _point(found.points, self.point_names, name)

    def _rows(self) -> Iterator[Row]:
        return map(_box_row, self.objects)
