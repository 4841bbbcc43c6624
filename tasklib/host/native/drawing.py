"""CPython's painter, which knows the shapes of results/shapes.py. browser/draw.js is its twin in a browser."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tasklib.tensors import Array

Finding = Mapping[str, Any]

_COLORS = ("#00b37e", "#e5484d", "#3e7bfa", "#f59e0b", "#a855f7", "#06b6d4")
_MASK_OPACITY = 0.6
_TINT_OPACITY = 0.45
_MOST_TAGS = 3


def draw(pixels: Array, result: Mapping[str, Any], shapes: Sequence[Mapping[str, str]]) -> Array:
    painter = _Painter(Image.fromarray(pixels).convert("RGB"))
    by_kind = {"tags": painter.tags, "boxes": painter.boxes, "mask": painter.mask}
    for shape in shapes:
        by_kind[shape["kind"]](result[shape["field"]])
    return np.asarray(painter.image.convert("RGBA"))


class _Painter:
    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._pen = ImageDraw.Draw(image, "RGBA")
        self._size = max(12, round(max(image.size) / 36))
        self._font = ImageFont.load_default(self._size)

    def tags(self, findings: Any) -> None:
        for row, finding in enumerate(findings[:_MOST_TAGS]):
            self._tag(finding, self._size / 2, self._size * (0.5 + 1.7 * row), "#000b")

    def boxes(self, findings: Any) -> None:
        names = list(dict.fromkeys(finding["className"] for finding in findings))
        for finding in reversed(findings):  # The best comes last, and so lies on top.
            x, y, width, height = finding["boundingBox"].values()
            color = _COLORS[names.index(finding["className"]) % len(_COLORS)]
            if "mask" in finding:
                self._tint(finding["mask"]["data"], (round(x), round(y)), color)
            corners = (x, y, x + max(width, 0), y + max(height, 0))
            self._pen.rectangle(corners, outline=color, width=round(self._size / 5))
            self._tag(finding, x, y - self._size * 1.5, color)

    def mask(self, pixels: Any) -> None:
        layer = Image.fromarray(pixels).convert("RGB").resize(self.image.size, Image.Resampling.BILINEAR)
        self.image.paste(Image.blend(self.image, layer, _MASK_OPACITY))

    def _tint(self, mask: Array, corner: tuple[int, int], color: str) -> None:
        self.image.paste(color, corner, Image.fromarray(mask * np.uint8(255 * _TINT_OPACITY)))

    def _tag(self, finding: Finding, x: float, y: float, color: str) -> None:
        size = self._size
        one_line = " ".join(finding["className"].split())
        text = f"{one_line} {finding['score']:.0%}"
        width = self._pen.textlength(text, self._font) + size * 0.8
        left = max(0, min(x, self.image.width - width))
        top = max(0, y)
        self._pen.rectangle((left, top, left + width, top + size * 1.5), color)
        self._pen.text((left + size * 0.4, top + size * 0.75), text, "white", self._font, anchor="lm")
