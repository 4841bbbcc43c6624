"""Giving a model a text with composed accents, and finding the way back to the caller's own characters."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

Form = Literal["NFC", "NFD", "NFKC", "NFKD"]

_CLUSTER = re.compile("(?s).[\u0300-\u036f\u1161-\u11c2\u3099\u309a]{0,8}")
"""A character with the Latin or kana accents, or the Hangul vowel and final, that follow it."""
_PIECE = 256
_MOST_MARKS = 30
"""Unicode's stream-safe format allows a letter no more, and no language needs as many."""


def normalized(form: Form, text: str) -> str:
    """Python sorts a letter's marks in quadratic time, so a text is normalised in pieces."""
    if text.isascii():
        return text
    pieces, start = [], 0
    while start < len(text):
        end = start + _PIECE
        while end < min(len(text), start + _PIECE + _MOST_MARKS) and _may_join_the_last(text[end]):
            end += 1
        pieces.append(unicodedata.normalize(form, text[start:end]))
        start = end
    return "".join(pieces)


def _may_join_the_last(character: str) -> bool:
    first = unicodedata.normalize("NFKD", character)[0]
    return unicodedata.category(first)[0] == "M" or "\u1161" <= first <= "\u11c2"


class ComposedText:
    """A text in Unicode's composed form, which is how models have seen texts."""

    def __init__(self, original: str) -> None:
        self.text = original
        self._origins: Sequence[int] = range(len(original) + 1)
        if unicodedata.is_normalized("NFC", original):
            return
        parts, origins = [], []
        for cluster in _CLUSTER.finditer(original):
            composed = unicodedata.normalize("NFC", cluster[0])
            parts.append(composed)
            origins += [cluster.start()] * len(composed)
        self.text = "".join(parts)
        self._origins = [*origins, len(original)]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        # A tokenizer that strips accents leaves a last one outside its token.
        while end < len(self.text) and unicodedata.category(self.text[end]).startswith("M"):
            end += 1
        return self._origins[start], self._origins[end]
