"""The few shapes in which any result is drawn. The two painters know these, and nothing of tasks."""

from typing import Literal, NamedTuple


class Shape(NamedTuple):
    """One field of a result, and how it is drawn.

    - "tags": the first three of a list with `class_name` and `score`, in the picture's corner.
    - "boxes": each of a list that also has `bounding_box`, as an outline with a tag, and its `mask` if it has one.
    - "mask": RGBA pixels of the result's `width` and `height`, laid half clear over the picture.
    - "picture": such pixels, in place of the picture.
    """

    kind: Literal["tags", "boxes", "mask", "picture"]
    field: str
