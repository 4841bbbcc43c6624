"""From a tag for each word to the names in a text."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

OUTSIDE = "O"
# The letters before a tag, in the schemes BIO, BIOES and BILOU.
_OPENING = ("B", "S", "U")
_CLOSING = ("E", "L", "S", "U")
_SEAM = re.compile(r"\w[-']\w?|[-']\w")


class Tag(NamedTuple):
    letter: str
    kind: str

    @classmethod
    def named(cls, name: str) -> Self:
        match = re.fullmatch("([BIESLU])-(.+)", name)
        return cls(match[1], match[2]) if match else cls("I", name)


class Word(NamedTuple):
    start: int
    end: int
    tag: Tag
    score: float


def names_in(text: str, words: Sequence[Word]) -> list[list[Word]]:
    names: list[list[Word]] = []
    for before, word in zip([None, *words], words, strict=False):
        if word.tag.kind == OUTSIDE:
            continue
        if (before and _continues(before.tag, word.tag)) or (names and _are_joined(text, names[-1][-1], word)):
            names[-1].append(word)
        else:
            names.append([word])
    return names


def _continues(before: Tag, tag: Tag) -> bool:
    return tag.kind == before.kind and tag.letter not in _OPENING and before.letter not in _CLOSING


def _are_joined(text: str, first: Word, second: Word) -> bool:
    """Models start a new name inside Jean-Luc and O'Brien. A hyphen between two places is no such fault."""
    seam = _SEAM.fullmatch(text, first.end - 1, second.start + 1)
    kind = first.tag.kind
    return seam is not None and kind == second.tag.kind and ("'" in seam[0] or kind.upper().startswith("PER"))
