"""Large pictures with small subjects pasted at known places, and how well a detector finds them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from tasklib.core.geometry import Size
from tools.harness.downloads import DIST
from tools.harness.loopback import DATA

Corners = tuple[float, float, float, float]


class Subject(NamedTuple):
    patch: Image.Image
    box: Corners
    """Where it is in the patch."""


class Tally(NamedTuple):
    found: int
    repeated: int
    false: int


def face() -> Subject:
    """The astronaut's, where an independent decoder of BlazeFace finds it."""
    return Subject(Image.open(DIST / "samples/astronaut.png").crop((150, 40, 300, 190)), (30, 43, 124, 137))


def person() -> Subject:
    """The box is that of the publisher's mask, which shows the person in blue."""
    photo = Image.open(DATA / "landmarks/pose.jpg")
    mask = Image.open(DATA / "landmarks/pose_segmentation.png").convert("RGB").getchannel("B").resize(photo.size)
    left, top, right, bottom = mask.getbbox() or (0, 0, 0, 0)
    patch = photo.crop((left - 20, top - 20, right + 20, bottom + 20))
    return Subject(patch, (20, 20, patch.width - 20, patch.height - 20))


def backdrop(size: Size) -> Image.Image:
    return ImageOps.fit(Image.open(DIST / "samples/coffee.png").convert("RGB"), size, Image.Resampling.BICUBIC)


def paste(picture: Image.Image, subject: Subject, width: float, x: int, y: int) -> Corners:
    """Put a subject there at that width, and return its box."""
    left, top, right, bottom = subject.box
    scale = width / (right - left)
    patch = ImageOps.scale(subject.patch, scale, Image.Resampling.LANCZOS)
    picture.paste(patch, (x, y))
    return x + left * scale, y + top * scale, x + right * scale, y + bottom * scale


def crowd(size: Size, subject: Subject, widths: Iterable[int], seed: int) -> tuple[Image.Image, list[Corners]]:
    """Paste a subject at each width, the largest first, at random places where no two touch."""
    picture, random, boxes = backdrop(size), np.random.default_rng(seed), []
    is_taken = np.zeros(size[::-1], bool)
    for width in sorted(widths, reverse=True):
        across, down = (round(side * width / (subject.box[2] - subject.box[0])) for side in subject.patch.size)
        places = random.integers(0, (size[0] - across, size[1] - down), (1000, 2)).tolist()
        x, y = next((x, y) for x, y in places if not is_taken[y : y + down, x : x + across].any())
        is_taken[y : y + down, x : x + across] = True
        boxes.append(paste(picture, subject, width, x, y))
    return picture, boxes


def tally(detected: Sequence[Corners], truth: Sequence[Corners]) -> Tally:
    """A subject is found by a box with an IoU of 0.5. Any other box with its centre in a subject repeats that."""
    found = sum(any(iou(box, true) >= 0.5 for box in detected) for true in truth)
    on_subjects = sum(any(_holds_centre(true, box) for true in truth) for box in detected)
    return Tally(found, on_subjects - found, len(detected) - on_subjects)


def iou(one: Corners, other: Corners) -> float:
    across, down = (max(0, min(one[2 + it], other[2 + it]) - max(one[it], other[it])) for it in (0, 1))
    areas = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other))
    return across * down / (areas - across * down)


def _holds_centre(true: Corners, box: Corners) -> bool:
    return all(true[it] <= (box[it] + box[2 + it]) / 2 <= true[2 + it] for it in (0, 1))
