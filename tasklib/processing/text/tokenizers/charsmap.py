"""SentencePiece's precompiled normaliser: a trie from UTF-8 sequences to their replacements."""

import unicodedata
from base64 import b64decode
from collections.abc import Iterator
from functools import lru_cache

from tasklib.processing.text.tokenizers.traced import Traced

_LONGEST_WHOLE_CLUSTER = 5
"""In bytes. `tokenizers` looks a longer cluster up a character at a time."""
_JOINS_WHAT_PRECEDES = "\u200c\u200d\u0e33\u0eb3\uff9e\uff9f"
_JOINS_WHAT_FOLLOWS = "\u0600\u0601\u0602\u0603\u0604\u0605\u06dd\u070f\u0890\u0891\u08e2\u0d4e"

# Each node of the trie is 32 bits, laid out as in the darts-clone library.
_LABEL_MASK = 1 << 31 | 0xFF
_HAS_VALUE = 1 << 8
_VALUE_MASK = (1 << 31) - 1


class Charsmap:
    def __init__(self, encoded: str) -> None:
        data = b64decode(encoded, validate=True)
        trie_end = 4 + int.from_bytes(data[:4], "little")
        if not 4 < trie_end <= len(data):
            raise ValueError("the trie runs past the end")
        self._nodes = memoryview(data[4:trie_end]).cast("I")
        self._replacements = data[trie_end:]
        self._replacement = lru_cache(maxsize=4096)(self._look_up)

    def __call__(self, traced: Traced) -> Traced:
        characters: list[str] = []
        growths: list[int] = []
        for old, new in self._changes(traced.text):
            characters += new
            growths += [int(place >= len(old)) for place in range(len(new))]
            # `tokenizers` does not count what is removed at the very start, and so neither does this.
            if len(new) < len(old) and growths:
                growths[-1] -= len(old) - len(new)
        return traced.respelled(zip(characters, growths, strict=True))

    def _changes(self, text: str) -> Iterator[tuple[str, str]]:
        """Yield each part of the text with what it becomes."""
        for cluster in _clusters(text):
            is_short = len(cluster) > 1 and len(cluster.encode(errors="replace")) <= _LONGEST_WHOLE_CLUSTER
            if is_short and (whole := self._replacement(cluster)) is not None:
                yield cluster, whole
                continue
            for character in cluster:
                replacement = self._replacement(character)
                yield character, character if replacement is None else replacement

    def _look_up(self, text: str) -> str | None:
        """Return the replacement for the shortest start of the text that has one."""
        place = _offset(self._nodes[0])
        for byte in text.encode(errors="replace"):
            place ^= byte
            node = self._node(place)
            if not byte or node & _LABEL_MASK != byte:
                return None
            place ^= _offset(node)
            if node & _HAS_VALUE:
                start = self._node(place) & _VALUE_MASK
                return self._replacements[start : self._replacements.find(0, start)].decode(errors="replace")
        return None

    def _node(self, place: int) -> int:
        return self._nodes[place] if place < len(self._nodes) else 0  # A damaged trie can point anywhere.


def _offset(node: int) -> int:
    """Return the number in a node's top 22 bits. If bit 9 is set, it counts in steps of 256."""
    return (node >> 10) << (8 if node & 1 << 9 else 0)


def _clusters(text: str) -> Iterator[str]:
    """Yield the characters with their marks. Unicode's other rules only make clusters too long to matter here."""
    start = 0
    for end in range(1, len(text)):
        if not _belong_together(text[end - 1], text[end]):
            yield text[start:end]
            start = end
    if text:
        yield text[start:]


def _belong_together(first: str, second: str) -> bool:
    if first.isascii() and second.isascii():
        return first == "\r" and second == "\n"
    if _is_control(first) or _is_control(second):
        return False
    return first in _JOINS_WHAT_FOLLOWS or second in _JOINS_WHAT_PRECEDES or unicodedata.category(second)[0] == "M"


def _is_control(character: str) -> bool:
    is_joiner = character in _JOINS_WHAT_PRECEDES or character in _JOINS_WHAT_FOLLOWS
    return not is_joiner and unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp")
