"""The results that find objects in a picture."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tasklib.core.errors import InputError, suggestion
from tasklib.results.base import Result, flat
from tasklib.results.boxes import BoundingBox, PictureSize
from tasklib.results.coco import POINT_NAMES
from tasklib.results.datasets import Annotating, Annotation
from tasklib.results.marks import Numbers, Points, Rows, occasional, unlisted
from tasklib.results.notebook import Row
from tasklib.results.shapes import Shape


@dataclass(frozen=True)
class DetectedObject:
    class_name: str
    score: float
    bounding_box: BoundingBox
    _: KW_ONLY
    class_index: int | None = occasional()
    """Its place among the model's labels."""
    points: Points | None = occasional()
    """Its keypoints, where the model gives them. The result names them."""
    track_id: int | None = occasional()
    """In a stream, a number that stays with it from frame to frame."""


@dataclass(frozen=True)
class DetectionResult(Result, Annotating):
    """The objects in an image, best first."""

    objects: list[DetectedObject]
    _: KW_ONLY
    picture_size: PictureSize | None = occasional()
    point_names: tuple[str, ...] | None = occasional()
    lost_boxes: list[BoundingBox] | None = occasional()
    """In a stream, where the objects may be that were seen a moment ago and are missing now."""
    has_coco_classes: bool = unlisted(False)

    _SHAPES = (Shape("boxes", "objects"),)

    def point(self, found: DetectedObject, name: str) -> NDArray[np.float32]:
        """Return the x, y and z of one of an object's points, or raise `InputError` if none has that name."""
        return _point(found.points, self.point_names, name)

    def to_rows(self) -> list[dict[str, Any]]:
        return [flat(found) | flat(found.bounding_box) for found in self.objects]

    def _annotations(self) -> Iterator[Annotation]:
        return (Annotation(it.class_name, it.class_index, it.score, it.bounding_box) for it in self.objects)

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
    data: Annotated[NDArray[np.uint8], Numbers()] = field(repr=False)
    """height x width: 1 where the object is, and 0 elsewhere."""


@dataclass(frozen=True)
class SegmentedObject(DetectedObject):
    mask: Mask
    """It covers the box, whose edges are rounded to whole pixels for that."""


@dataclass(frozen=True)
class InstanceSegmentationResult(Result, Annotating):
    """The objects in an image, best first, each with its pixels."""

    objects: list[SegmentedObject]
    _: KW_ONLY
    picture_size: PictureSize | None = occasional()
    lost_boxes: list[BoundingBox] | None = occasional()
    """In a stream, where the objects may be that were seen a moment ago and are missing now."""
    has_coco_classes: bool = unlisted(False)

    _SHAPES = (Shape("boxes", "objects"),)

    def to_rows(self) -> list[dict[str, Any]]:
        return [flat(it) | flat(it.bounding_box) | {"pixels": int(it.mask.data.sum())} for it in self.objects]

    def _annotations(self) -> Iterator[Annotation]:
        for found in self.objects:
            yield Annotation(found.class_name, found.class_index, found.score, found.bounding_box, found.mask.data)

    def _rows(self) -> Iterator[Row]:
        return map(_box_row, self.objects)


@dataclass(frozen=True, eq=False)
class LandmarkObject:
    """A face, a hand or a body."""

    class_name: str
    score: float
    bounding_box: BoundingBox
    points: Points = field(repr=False)
    """In the upright image's pixels. z is on the same scale, and is smaller nearer the camera."""
    _: KW_ONLY
    class_index: int | None = occasional()
    """Its place among the model's labels."""
    world_points: Points | None = occasional()
    """For a hand or a body: the points in metres, measured from its centre."""
    visibility: list[float] | None = occasional()
    """For a body: how likely each point is to be in view."""
    blendshapes: dict[str, float] | None = occasional()
    """For a face, if the model has them: how far each expression holds, from 0 to 1."""
    track_id: int | None = occasional()
    """In a stream, a number that stays with it from frame to frame."""


@dataclass(frozen=True, eq=False)
class LandmarkResult(Result, Annotating):
    """The faces, hands or bodies in an image, best first."""

    objects: list[LandmarkObject]
    point_names: tuple[str, ...] = field(repr=False)
    edges: Annotated[NDArray[np.int32], Rows(2)] = field(repr=False)
    """The pairs of points that make the skeleton or the mesh."""
    _: KW_ONLY
    picture_size: PictureSize | None = occasional()
    mask: Mask | None = occasional()
    """If it was asked for, the pixels of the whole image that the bodies cover."""
    lost_boxes: list[BoundingBox] | None = occasional()
    """In a stream, where the objects may be that were seen a moment ago and are missing now."""

    _SHAPES = (Shape("points", "objects"),)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each point of each object."""
        rows = []
        for number, found in enumerate(self.objects):
            for place, (x, y, z) in enumerate(found.points.tolist()):
                row = {"object": number, **flat(found), "point": self.point_names[place], "x": x, "y": y, "z": z}
                rows.append(row | {"visibility": found.visibility[place]} if found.visibility else row)
        return rows

    def point(self, found: LandmarkObject, name: str) -> NDArray[np.float32]:
        """Return the x, y and z of one of an object's points, or raise `InputError` if none has that name."""
        return _point(found.points, self.point_names, name)

    @property
    def has_coco_classes(self) -> bool:  # type: ignore[override]
        return set(POINT_NAMES) <= set(self.point_names) and all(it.class_name == "person" for it in self.objects)

    def _annotations(self) -> Iterator[Annotation]:
        """A body has COCO's 17 keypoints, and anything else all of its own."""
        names = POINT_NAMES if set(POINT_NAMES) <= set(self.point_names) else self.point_names
        places = [self.point_names.index(name) for name in names]
        for found in self.objects:
            is_hidden = [chance < 0.5 for chance in found.visibility or [1] * len(found.points)]
            xs, ys, _ = found.points.T.tolist()
            keypoints = [(xs[place], ys[place], 1 if is_hidden[place] else 2) for place in places]
            yield Annotation(found.class_name, found.class_index, found.score, found.bounding_box, None, keypoints)

    def _rows(self) -> Iterator[Row]:
        return map(_box_row, self.objects)
