"""The Universal Sentence Encoder's tokenizer. It finds the likeliest way to cut a text into known pieces.

It breaks ties and scores unknown characters otherwise than sentencepiece.py does, and the model was made for its way.
"""

import math
from collections.abc import Mapping, Sequence

from tasklib.formats.vocabulary import WORD_START
from tasklib.processing.text.offsets import normalized
from tasklib.processing.text.tokens import Token

_UNKNOWN = 0
_RESERVED_IDS = 6
_LONGEST_PIECE = 64


class Unigram:
    """Cuts a text into scored pieces. The offsets of its tokens refer to the normalised text."""

    padding = _UNKNOWN
    unknown: int | None = _UNKNOWN

    def __init__(self, vocab: Mapping[str, int], scores: Sequence[float], lowercase: bool = False) -> None:
        self.vocab, self.lowercase = vocab, lowercase
        self.start: list[int] = []
        self.end: list[int] = []
        self._pieces = {piece: (index, scores[index]) for piece, index in vocab.items() if index >= _RESERVED_IDS}
        self._longest = min(max(map(len, self._pieces), default=1), _LONGEST_PIECE)

    def encode(self, text: str) -> list[Token]:
        if not text:
            return []
        if self.lowercase:
            text = text.lower()
        text = WORD_START + normalized("NFKC", text).replace(" ", WORD_START)
        last_tokens = self._best_last_tokens(text)

        tokens: list[Token] = []
        end = len(text)
        follower_is_unknown = False
        while end > 0:
            token_id, start, _ = last_tokens[end]
            is_unknown = token_id == _UNKNOWN
            if not (is_unknown and follower_is_unknown):  # A run of unknown characters is one token.
                tokens.append(last_tokens[end])
            follower_is_unknown = is_unknown
            end = start
        tokens.reverse()
        return tokens

    def _best_last_tokens(self, text: str) -> list[Token]:
        """Return, for each position, the last token of the likeliest way to cut the text up to there (Viterbi)."""
        best_scores = [0.0] + [-math.inf] * len(text)
        last_tokens: list[Token] = [(_UNKNOWN, 0, 0)] * len(best_scores)
        for start in range(len(text)):
            candidates = []
            for end in range(start + 1, min(start + self._longest, len(text)) + 1):
                if piece := self._pieces.get(text[start:end]):
                    candidates.append((end, piece))
            if not candidates:
                candidates.append((start + 1, (_UNKNOWN, 0.0)))
            for end, (token_id, piece_score) in candidates:
                score = best_scores[start] + piece_score
                if score >= best_scores[end]:
                    best_scores[end] = score
                    last_tokens[end] = (token_id, start, end)
        return last_tokens
