"""The tokenizer of TFLite's small text models."""

import re
from collections.abc import Mapping
from itertools import islice

from tasklib.core.errors import ModelError
from tasklib.processing.text.tokens import Token, has_capitals

_MODEL_MAKER_DELIMITER = r"[^\w\']+"
_CHECKED_TOKENS = 1000
_MAX_PATTERN_LENGTH = 200
# Python's engine backtracks, and nothing can interrupt it. So a model's pattern may only be alternatives of single
# characters or sets, each with an optional "+". Those take linear time.
_CHARACTERS = r"(?:\[\^?(?:\\.|[^\\\]])+\]|\\.|[^\\\[\](){}*+?|^$])\+?"
_LINEAR_TIME_PATTERN = re.compile(rf"{_CHARACTERS}(?:\|{_CHARACTERS})*")


class RegexTokenizer:
    """Splits a text at a pattern and looks each piece up. Without `lowercase`, it matches TFLite's Task Library."""

    unknown: int | None = None
    """A small vocabulary lacks most words, so these models have learnt what to make of a text of unknown ones."""

    def __init__(self, vocab: Mapping[str, int], delimiter: str | None, lowercase: bool | None = None) -> None:
        if delimiter and not (len(delimiter) <= _MAX_PATTERN_LENGTH and _LINEAR_TIME_PATTERN.fullmatch(delimiter)):
            raise ModelError(
                f"its tokenizer's pattern {delimiter[:_MAX_PATTERN_LENGTH]!r} "
                "is not a plain set of characters to split at."
            )
        try:
            # The Task Library uses RE2, in which \w is ASCII.
            self._delimiter = re.compile(delimiter or _MODEL_MAKER_DELIMITER, re.ASCII)
        except re.error as error:
            raise ModelError(f"its tokenizer's pattern {delimiter!r} is not supported: {error}.") from error
        words = [token for token in islice(vocab, _CHECKED_TOKENS) if not re.fullmatch(r"<.*>|\[.*]", token)]
        unreachable = [word for word in words if self._delimiter.search(word)]
        if len(unreachable) > 0.9 * len(words) > 5:
            raise ModelError(
                f"its `vocab` has tokens such as {unreachable[-1][:60]!r}, which no text can match. "
                "Give a token on each line, with or without its id."
            )
        self.vocab = vocab
        self.lowercase = not has_capitals(vocab) if lowercase is None else lowercase
        self._unknown_word = vocab.get("<UNKNOWN>", 0)
        self.start = [vocab["<START>"]] if "<START>" in vocab else []
        self.end: list[int] = []
        self.padding = vocab.get("<PAD>", 0)

    def encode(self, text: str) -> list[Token]:
        spans = []
        word_start = 0
        for gap in self._delimiter.finditer(text):
            spans.append((word_start, gap.start()))
            word_start = gap.end()
        spans.append((word_start, len(text)))
        return [(self._id_of(text[start:end]), start, end) for start, end in spans if end > start]

    def _id_of(self, word: str) -> int:
        return self.vocab.get(word.lower() if self.lowercase else word, self._unknown_word)
