"""A text that knows where in the original each of its characters came from."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

Span = tuple[int, int]
Change = tuple[str, int]
"""A new character, and by how much it lengthens the text: 1 if it is put in, and 0 if it replaces the next old one.
Below that, it also removes the ones after. `tokenizers` traces origins so, which decides its offsets."""

_NOT_WHITESPACE = "\x1c\x1d\x1e\x1f"


def is_whitespace(character: str) -> bool:
    """Python also counts four separators that Unicode, and so `tokenizers`, does not."""
    return character.isspace() and character not in _NOT_WHITESPACE


class Traced(NamedTuple):
    text: str
    origins: list[Span]

    @classmethod
    def of(cls, text: str) -> "Traced":
        return cls(text, [(place, place + 1) for place in range(len(text))])

    @classmethod
    def joined(cls, pieces: Iterable[tuple[str, Span]]) -> "Traced":
        """Join pieces of text. All characters of a piece share its origin."""
        texts, origins = [], []
        for text, origin in pieces:
            texts.append(text)
            origins += [origin] * len(text)
        return cls("".join(texts), origins)

    def characters(self) -> Iterator[tuple[str, Span]]:
        return zip(self.text, self.origins, strict=True)

    def part(self, start: int, end: int) -> "Traced":
        return Traced(self.text[start:end], self.origins[start:end])

    def origin(self, start: int, end: int) -> Span:
        return self.origins[start][0], self.origins[end - 1][1]

    def after(self, prefix: str) -> "Traced":
        """Return the text with a prefix, which counts as a part of the first character."""
        return Traced(prefix + self.text, self.origins[:1] * len(prefix) + self.origins)

    def respelled(self, changes: Iterable[Change]) -> "Traced":
        pieces = []
        place = 0
        for character, growth in changes:
            pieces.append((character, self.origins[max(place - 1, 0) if growth > 0 else place]))
            place += 1 - min(growth, 1)
        return Traced.joined(pieces)

    def stripped(self, *, left: bool, right: bool) -> "Traced":
        start, end = 0, len(self.text)
        while left and start < end and is_whitespace(self.text[start]):
            start += 1
        while right and start < end and is_whitespace(self.text[end - 1]):
            end -= 1
        return self.part(start, end)
