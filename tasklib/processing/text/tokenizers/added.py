"""The tokens of a tokenizer.json that are found whole in a text, such as <mask>."""

import re
from collections.abc import Iterator, Mapping

from tasklib.processing.text.tokenizers.stage import Settings
from tasklib.processing.text.tokenizers.traced import Traced, is_whitespace

_MATCHES_NOTHING = "(?!)"


class AddedTokens:
    def __init__(self, by_spelling: Mapping[str, Settings]) -> None:
        self._by_spelling = by_spelling
        self._ids = {spelling: int(token["id"]) for spelling, token in by_spelling.items()}
        longest_first = sorted(filter(None, by_spelling), key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or _MATCHES_NOTHING)

    def split(self, traced: Traced) -> Iterator[tuple[Traced, int | None]]:
        """Yield the parts of a text, none of them empty, each with its id if it is one of these tokens."""
        text, place = traced.text, 0
        for match in self._pattern.finditer(text):
            token = self._by_spelling[match[0]]
            start, end = match.span()
            neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
            if start < place or (token.get("single_word") and re.search(r"\w", neighbours)):
                continue
            while token.get("lstrip") and start > place and is_whitespace(text[start - 1]):
                start -= 1
            while token.get("rstrip") and end < len(text) and is_whitespace(text[end]):
                end += 1
            if start > place:
                yield traced.part(place, start), None
            yield traced.part(start, end), self._ids[match[0]]
            place = end
        if place < len(text):
            yield traced.part(place, len(text)), None
