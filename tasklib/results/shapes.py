"""The few shapes in which any result is drawn. The two painters know these, and nothing of tasks."""

from typing import Literal, NamedTuple


class Shape(NamedTuple):
    """One field of a result, and how it is drawn.

    - "tags": the first three of a list with `class_name` and `score`, in the picture's corner.
    - "boxes": each of a list that also has `bounding_box`, as an outline with a tag, and any `mask` and `points`.
    - "points": each of such a list as its `points`, joined by the result's `edges`, with a tag.
    - "mask": RGBA pixels of the result's `width` and `height`, laid half clear over the picture.
    - "picture": such pixels, in place of the picture.

    To change a picture's background, the painters take the result's `mask`, or else those of its objects. To hide
    what was found, they take the boxes of its `objects`, and its `lost_boxes`.
    """

    kind: Literal["tags", "boxes", "points", "mask", "picture"]
    field: str
