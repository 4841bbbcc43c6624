"""Boxes and masks as COCO's annotations and as YOLO's lines of text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.tensors import Array
from tasklib.results.boxes import BoundingBox, PictureSize
from tasklib.results.coco import coco_id, yolo_id

Point = tuple[int, int]


class Annotation(NamedTuple):
    class_name: str
    class_index: int | None
    score: float
    box: BoundingBox
    mask: Array | None = None
    """It starts at the box's corner, rounded to a whole pixel."""
    keypoints: Sequence[tuple[float, float, int]] = ()
    """x and y, and then 2 if the point is in view, or else 1."""


def coco(
    annotations: Iterable[tuple[int, Annotation]], size: PictureSize | None, image_id: object
) -> list[dict[str, Any]]:
    records = []
    for category, each in annotations:
        box = each.box
        record = {
            "image_id": image_id,
            "category_id": category,
            "score": each.score,
            "bbox": [box.origin_x, box.origin_y, box.width, box.height],
            "area": box.width * box.height,
            "iscrowd": 0,
        }
        if each.mask is not None:
            whole = _in_picture(each.mask, box, _known(size))
            record["area"] = int(whole.sum())
            record["segmentation"] = {"size": list(whole.shape), "counts": _run_lengths(whole)}
        if each.keypoints:
            record["keypoints"] = [number for point in each.keypoints for number in point]
            record["num_keypoints"] = len(each.keypoints)
        records.append(record)
    return records


def yolo(annotations: Iterable[tuple[int, Annotation]], size: PictureSize | None) -> str:
    """A line has a class, and then a box's centre and size with any keypoints, or a mask's outline, as fractions."""
    size, lines = _known(size), []
    for category, each in annotations:
        box = each.box
        points: Any = [(box.origin_x + box.width / 2, box.origin_y + box.height / 2), (box.width, box.height)]
        if each.mask is not None:
            points = _outline(_in_picture(each.mask, box, size))
        if points:
            fractions = np.divide(points, (size.width, size.height)).ravel()
            words = [str(category), *(f"{number:.6f}" for number in fractions)]
            for x, y, state in each.keypoints:  # Ultralytics refuses a file with a point outside its picture.
                is_inside = 0 <= x <= size.width and 0 <= y <= size.height
                words.append(f"{x / size.width:.6f} {y / size.height:.6f} {state}" if is_inside else "0 0 0")
            lines.append(" ".join(words) + "\n")
    return "".join(lines)


def _known(size: PictureSize | None) -> PictureSize:
    if size is None:
        raise InputError("This result was not made by `predict`, so it lacks its `picture_size`.")
    return size


def _in_picture(mask: Array, box: BoundingBox, size: PictureSize) -> Array:
    whole = np.zeros((size.height, size.width), bool)
    left, top = round(box.origin_x), round(box.origin_y)
    covered = whole[top : top + mask.shape[0], left : left + mask.shape[1]]
    covered[:] = mask[: covered.shape[0], : covered.shape[1]]
    return whole


def _run_lengths(mask: Array) -> str:
    """The runs go down the columns and start with one of zeros. Each is written five bits to a character."""
    pixels = mask.ravel("F")
    runs = np.diff([0, *np.flatnonzero(np.diff(pixels, prepend=False)), len(pixels)]).tolist()
    characters = []
    for place, run in enumerate(runs):
        number, goes_on = run - (runs[place - 2] if place > 2 else 0), True
        while goes_on:
            bits, number = number & 0b11111, number >> 5
            goes_on = number != (-1 if bits & 0b10000 else 0)
            characters.append(chr(ord("0") + bits + (0b100000 if goes_on else 0)))
    return "".join(characters)


def _outline(mask: Array) -> list[Point]:
    """YOLO has one polygon for an object, so its islands and holes are joined by lines that are walked both ways."""
    loops = list(_loops(mask))
    return [point for loop in loops for point in (*loop, loop[0])] + [loop[0] for loop in loops[-2:0:-1]]


def _loops(mask: Array) -> Iterator[list[Point]]:
    """Yield the corners of each boundary between pixels."""
    padded = np.pad(mask, 1)
    onwards: dict[Point, list[Point]] = defaultdict(list)
    sides = [
        (padded[:-2, 1:-1], (0, 0), (1, 0)),
        (padded[1:-1, 2:], (1, 0), (1, 1)),
        (padded[2:, 1:-1], (1, 1), (0, 1)),
        (padded[1:-1, :-2], (0, 1), (0, 0)),
    ]
    for neighbours, start, end in sides:
        for y, x in np.argwhere(mask & ~neighbours).tolist():
            onwards[x + start[0], y + start[1]].append((x + end[0], y + end[1]))
    for first, ways in onwards.items():
        while ways:
            loop = [first, ways.pop()]
            while (following := onwards[loop[-1]].pop()) != first:
                is_straight = following[0] == loop[-2][0] == loop[-1][0] or following[1] == loop[-2][1] == loop[-1][1]
                if is_straight:
                    loop.pop()
                loop.append(following)
            yield loop


class Annotating:
    """What a result gains if it can list its annotations."""

    picture_size: PictureSize | None
    has_coco_classes: bool

    def to_coco(self, image_id: object = 1, category_ids: Mapping[str, int] | None = None) -> list[dict[str, Any]]:
        """Return COCO's annotations.

        A class's id comes from `category_ids`. Without that, it is COCO's for a model of COCO, and else its index.
        """
        return coco(self._numbered(category_ids, coco_id), self.picture_size, image_id)

    def to_yolo(self, category_ids: Mapping[str, int] | None = None) -> str:
        """Return the text of YOLO's label file. Its ids are as in `to_coco`, but COCO's classes are 0 to 79."""
        return yolo(self._numbered(category_ids, yolo_id), self.picture_size)

    def _numbered(
        self, given: Mapping[str, int] | None, among_cocos: Callable[[str], int | None]
    ) -> Iterator[tuple[int, Annotation]]:
        for each in self._annotations():
            if given is None and self.has_coco_classes:
                if (number := among_cocos(each.class_name)) is not None:  # Otherwise it only fills a gap in the ids.
                    yield number, each
                continue
            number = each.class_index if given is None else given.get(each.class_name)
            if number is None:
                raise InputError(f"`category_ids` must have an id for {each.class_name!r}.")
            yield number, each

    def _annotations(self) -> Iterable[Annotation]:
        raise NotImplementedError
