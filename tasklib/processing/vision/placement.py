"""Which part of a picture goes where in a model's frame, and the way back."""

from dataclasses import dataclass

import numpy as np

from tasklib.core.geometry import Region, Size
from tasklib.core.recipe import Resize
from tasklib.core.tensors import Array


@dataclass(frozen=True)
class Placement:
    """The `region` of a `picture` is scaled to `size`, and put at `offset` in the model's `frame`."""

    picture: Size
    region: Region
    frame: Size
    offset: tuple[int, int]
    size: Size

    @property
    def is_cropped(self) -> bool:
        return self.region[2:] != self.picture

    def in_frame(self, places: Array, axis: int) -> Array:
        """Map places along x (axis 0) or y from the picture's pixels to the frame's."""
        return (places - self.region[axis]) * self.size[axis] / self.region[2 + axis] + self.offset[axis]

    def to_picture(self, corners: Array) -> Array:
        """Map rows of left, top, right and bottom from the frame's pixels to the picture's, and clip them."""
        return np.clip(self.points_in_picture(corners.reshape(-1, 2)), 0, self.picture).reshape(-1, 4)

    def points_in_picture(self, points: Array) -> Array:
        """Map rows of x and y from the frame's pixels to the picture's."""
        return np.asarray((points - self.offset) * np.divide(self.region[2:], self.size) + self.region[:2])


def place(
    picture: Size, frame: Size, resize: Resize, crop_fraction: float | None = None, multiple: int | None = None
) -> Placement:
    if resize not in ("stretch", "crop"):
        return _keep_whole(picture, frame, resize, multiple)
    if crop_fraction:
        return _resize_then_crop(picture, frame, resize, crop_fraction)
    width, height = picture
    kept_width, kept_height = float(width), float(height)
    if resize == "crop":
        scale = min(width / frame[0], height / frame[1])
        kept_width, kept_height = min(width, frame[0] * scale), min(height, frame[1] * scale)
    region = ((width - kept_width) / 2, (height - kept_height) / 2, kept_width, kept_height)
    return Placement(picture, region, frame, offset=(0, 0), size=frame)


def _resize_then_crop(picture: Size, frame: Size, resize: Resize, crop_fraction: float) -> Placement:
    """Find the region that `transformers` keeps, which rounds to whole pixels after each of the two steps."""
    width, height = picture
    across, down = round(frame[0] / crop_fraction), round(frame[1] / crop_fraction)
    if resize == "crop":
        across, down = max(across, down * width // height), max(down, across * height // width)
    left, top = (across - frame[0]) // 2, (down - frame[1]) // 2
    region = (left * width / across, top * height / down, frame[0] * width / across, frame[1] * height / down)
    return Placement(picture, region, frame, offset=(0, 0), size=frame)


def _keep_whole(picture: Size, frame: Size, resize: Resize, multiple: int | None) -> Placement:
    width, height = picture
    if resize == "short-side":  # The frame gives the limits of the short side and of the long one.
        short, long = sorted(frame)
        frame = (long, short) if width > height else (short, long)
    scale = min(frame[0] / width, frame[1] / height)
    size = (_whole_pixels(width * scale, multiple), _whole_pixels(height * scale, multiple))

    offset = (0, 0)
    if resize in ("contain", "short-side"):
        frame = size
    elif resize == "letterbox":
        offset = ((frame[0] - size[0]) // 2, (frame[1] - size[1]) // 2)
    return Placement(picture, (0, 0, width, height), frame, offset, size)


def _whole_pixels(length: float, multiple: int | None) -> int:
    if multiple is None:
        return max(1, int(length + 0.5))
    return max(1, int(round(length, 6)) // multiple) * multiple
