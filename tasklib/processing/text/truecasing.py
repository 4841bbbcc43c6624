"""Restoring the capitals of a text that was typed without them, or in nothing else.

A model that has learnt from edited text knows a name by its capital. Its vocabulary tells which words usually have
one, since a vocabulary is sorted by frequency.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from tasklib.processing.text.tokens import Tokenizer

_SENTENCE = re.compile(r"(?s).+?(?:[.!?]\s|[;\n]|$)")
_WORD = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"(?<=\w')(?:s|t|d|m|ll|re|ve)\b", re.IGNORECASE)
_LONGEST_ACRONYM = 5
_REMEMBERED_WORDS = 16_384


class _Spelling(NamedTuple):
    """Of two spellings of a word, the lesser is the more usual."""

    piece_count: float
    first_id: int


class Truecaser:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._spelling = lru_cache(_REMEMBERED_WORDS)(self._spelling_of)

    def restored(self, text: str) -> str:
        """Every character keeps its place."""
        return _SENTENCE.sub(lambda sentence: self._sentence(sentence[0]), text)

    def is_known(self, word: str) -> bool:
        """Whether the vocabulary has it in one piece. The capital of any other word is only a guess."""
        return self._spelling(word).piece_count == 1

    def _sentence(self, sentence: str) -> str:
        has_case = any(word[0].isupper() and not word.isupper() for word in _WORD.findall(sentence)[1:])
        end_of_name = None

        def recased(match: re.Match[str]) -> str:
            nonlocal end_of_name
            word = match[0]
            if _ENDING.match(sentence, match.start()):
                return word.lower()
            if len(word) == 1 or not (word.islower() or word.isupper()):
                return word
            usual = self._usual_form(word, has_case, follows_name=match.start() - 1 == end_of_name)
            if usual != word and usual.istitle():
                end_of_name = match.end()
            return usual if len(usual) == len(word) else word

        return _WORD.sub(recased, sentence)

    def _usual_form(self, word: str, has_case: bool, follows_name: bool) -> str:
        lower, capital, _ = forms = word.lower(), word.capitalize(), word.upper()
        if has_case and self.is_known(word):
            return word
        if self.is_known(best := min(forms, key=self._spelling)):
            return best
        if has_case and not follows_name and (word == lower or len(word) <= _LONGEST_ACRONYM):
            return word
        is_common = self._spelling(lower).piece_count < self._spelling(capital).piece_count
        return lower if is_common and not follows_name else capital

    def _spelling_of(self, form: str) -> _Spelling:
        ids = [token_id for token_id, _, _ in self._tokenizer.encode(f" {form}")]
        return _Spelling(len(ids), ids[0]) if ids and self._tokenizer.unknown not in ids else _Spelling(math.inf, 0)
