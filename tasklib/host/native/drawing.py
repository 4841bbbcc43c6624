"""CPython's painter, which knows the shapes of results/shapes.py. browser/draw.js is its twin in a browser."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageFont, ImageOps

from tasklib.core.errors import InputError
from tasklib.core.tensors import Array

Finding = Mapping[str, Any]
Corners = tuple[float, float, float, float]

_COLORS = ("#00b37e", "#e5484d", "#3e7bfa", "#f59e0b", "#a855f7", "#06b6d4")
_MASK_OPACITY = 0.6
_TINT_OPACITY = 0.45
_MOST_TAGS = 3
_MOST_DOTS = 100
"""With more points than this, it is a mesh, which gets thin lines and no dots."""
_LEAST_VISIBILITY = 0.5
_BLUR, _FEATHER = 1 / 60, 1 / 300
"""The radii for the background and for the subject's edge, as parts of the picture's long side."""
_MARGIN = 1 / 3
"""What is hidden beyond each side of a box, as a part of it."""
_CELLS = 2
"""How many colours across a cover keeps. In 3 by 3, BlazeFace still finds some faces."""


def draw(pixels: Array, result: Finding, shapes: Sequence[Mapping[str, str]], options: Mapping[str, Any]) -> Array:
    image = Image.fromarray(pixels).convert("RGB")
    if "hide" in options:
        _hide(image, [*(it["boundingBox"] for it in result["objects"]), *result.get("lostBoxes", ())], options["hide"])
        shapes = ()
    if "background" in options:
        return np.asarray(_before_background(image, _stencil(result, image.size), options["background"]))
    painter = _Painter(image, result, options)
    by_kind = {"tags": painter.tags, "boxes": painter.boxes, "points": painter.points, "mask": painter.mask}
    for shape in shapes:
        by_kind[shape["kind"]](result[shape["field"]])
    return np.asarray(image.convert("RGBA"))


def _color(name: str, option: str) -> Any:
    try:
        return ImageColor.getrgb(name)
    except ValueError:
        raise InputError(f'`{option}` {name!r} is not a colour. Write it as "teal" or "#00b37e".') from None


def _hide(image: Image.Image, boxes: Sequence[Mapping[str, float]], how: str) -> None:
    """A Gaussian blur can be partly undone. This one keeps only a few means, as pixelation does."""
    enlarging = {"blur": Image.Resampling.BILINEAR, "pixelate": Image.Resampling.NEAREST}.get(how)
    color = _color(how, "hide")[:3] if enlarging is None else None
    for x, y, width, height in (box.values() for box in boxes):
        left, right = _with_margin(x, width, image.width)
        top, bottom = _with_margin(y, height, image.height)
        if left < right and top < bottom:
            region = left, top, right, bottom
            cells = image.resize((_CELLS, _CELLS), Image.Resampling.BOX, region)
            image.paste(color or cells.resize((right - left, bottom - top), enlarging), region)


def _with_margin(start: float, length: float, limit: int) -> tuple[int, int]:
    return max(0, math.floor(start - _MARGIN * length)), min(limit, math.ceil(start + (1 + _MARGIN) * length))


def _stencil(result: Finding, size: tuple[int, int]) -> Image.Image:
    mask = result.get("mask")
    if mask is not None:
        covered = (mask["data"] if isinstance(mask, Mapping) else mask) > 0
        return Image.fromarray(covered).convert("L").resize(size, Image.Resampling.BILINEAR)
    stencil = Image.new("L", size)
    for finding in result["objects"]:
        stencil.paste(255, _corner(finding), Image.fromarray(finding["mask"]["data"] > 0))
    return stencil


def _before_background(image: Image.Image, stencil: Image.Image, background: str | Array) -> Image.Image:
    subject = image.convert("RGBA")
    subject.putalpha(stencil.filter(ImageFilter.GaussianBlur(max(image.size) * _FEATHER)))
    if not isinstance(background, str):
        behind = ImageOps.fit(Image.fromarray(background), image.size)
    elif background == "remove":
        return subject
    elif background == "blur":
        behind = image.filter(ImageFilter.GaussianBlur(max(image.size) * _BLUR))
    else:
        behind = Image.new("RGBA", image.size, _color(background, "background"))
    return Image.alpha_composite(behind.convert("RGBA"), subject)


def _corner(finding: Finding) -> tuple[int, int]:
    return round(finding["boundingBox"]["originX"]), round(finding["boundingBox"]["originY"])


class _Painter:
    def __init__(self, image: Image.Image, result: Finding, options: Mapping[str, Any]) -> None:
        self._image = image
        self._edges = result.get("edges", ())
        self._pen = ImageDraw.Draw(image, "RGBA")
        self._size = max(12, round(max(image.size) / 36))
        self._font = ImageFont.load_default(self._size)
        self._color = _color(options["color"], "color") if "color" in options else None
        self._line_width = options.get("line_width")
        self._has_labels = options.get("labels", True)
        self._tags: list[Corners] = []

    def tags(self, findings: Any) -> None:
        for row, finding in enumerate(findings[:_MOST_TAGS]):
            self._tag(finding, self._size / 2, self._size * (0.5 + 1.7 * row), self._color or "#000b")

    def boxes(self, findings: Any) -> None:
        colored = self._colored(findings)
        for finding, color in reversed(colored):  # The best comes last, and so lies on top.
            x, y, width, height = finding["boundingBox"].values()
            if "mask" in finding:
                tint = finding["mask"]["data"] * np.uint8(255 * _TINT_OPACITY)
                self._image.paste(color, _corner(finding), Image.fromarray(tint))
            corners = (x, y, x + max(width, 0), y + max(height, 0))
            self._pen.rectangle(corners, outline=color, width=self._width(5))
            self._skeleton(finding, color)
        self._tags_above(colored)

    def points(self, findings: Any) -> None:
        colored = self._colored(findings)
        for finding, color in reversed(colored):
            self._skeleton(finding, color)
        self._tags_above(colored)

    def mask(self, pixels: Any) -> None:
        layer = Image.fromarray(pixels).convert("RGB").resize(self._image.size, Image.Resampling.BILINEAR)
        self._image.paste(Image.blend(self._image, layer, _MASK_OPACITY))

    def _width(self, parts_of_text_size: int) -> int:
        return max(1, round(self._line_width or self._size / parts_of_text_size))

    def _colored(self, findings: Sequence[Finding]) -> list[tuple[Finding, Any]]:
        """In a stream an object keeps its colour. Otherwise each class has one."""
        names = list(dict.fromkeys(finding["className"] for finding in findings))
        numbers = [finding.get("trackId", names.index(finding["className"]) + 1) - 1 for finding in findings]
        colors = [self._color or _COLORS[number % len(_COLORS)] for number in numbers]
        return list(zip(findings, colors, strict=True))

    def _skeleton(self, finding: Finding, color: Any) -> None:
        places = [(x, y) for x, y, _ in finding.get("points", ())]
        is_seen = [chance >= _LEAST_VISIBILITY for chance in finding.get("visibility") or [1] * len(places)]
        is_mesh = len(places) > _MOST_DOTS and bool(self._edges)
        width = self._width(40 if is_mesh else 7)
        for start, end in self._edges if places else ():
            if is_seen[start] and is_seen[end]:
                self._pen.line([places[start], places[end]], color, width)
        radius = 1 if len(places) > _MOST_DOTS else width + 1
        for (x, y), seen in zip(places, is_seen, strict=True):
            if seen and not is_mesh:
                self._pen.ellipse((x - radius, y - radius, x + radius, y + radius), "white", color)

    def _tags_above(self, colored: Sequence[tuple[Finding, Any]]) -> None:
        for finding, color in colored:
            x, y = _corner(finding)
            self._tag(finding, x, y - self._size * 1.5, color)

    def _tag(self, finding: Finding, x: float, y: float, color: Any) -> None:
        """Put it as near below its place as it can go without covering another."""
        if not self._has_labels:
            return
        size, height = self._size, self._size * 1.5
        one_line = " ".join(finding["className"].split())
        text = f"{one_line} {finding['score']:.0%}"
        width = self._pen.textlength(text, self._font) + size * 0.8
        left = max(0, min(x, self._image.width - width))
        in_the_way = [(start, end) for begin, start, stop, end in self._tags if begin < left + width and left < stop]
        top = max(0, y)
        for start, end in sorted(in_the_way):
            if start < top + height and top < end:
                top = end
        self._tags.append((left, top, left + width, top + height))
        self._pen.rectangle((left, top, left + width, top + height - 1), color)
        self._pen.text((left + size * 0.4, top + size * 0.75), text, "white", self._font, anchor="lm")
