"""SentencePiece's unigram model, which finds the likeliest way to cut a word into known pieces (Viterbi)."""

import math
from collections.abc import Mapping, Sequence

from tasklib.processing.text.tokenizers.stage import Settings, lacking
from tasklib.processing.text.tokens import Token

_UNKNOWN_PENALTY = 10
_LONGEST_PIECE = 64


class LikeliestPieces:
    def __init__(self, vocab: Mapping[str, int], scores: Sequence[float], settings: Settings) -> None:
        if settings.get("byte_fallback"):
            raise lacking("Unigram with byte_fallback")
        self._vocab = vocab
        self._scores = scores
        self._unknown = int(settings["unk_id"])
        self._unknown_score = min(scores) - _UNKNOWN_PENALTY
        self._longest = min(max(map(len, vocab)), _LONGEST_PIECE)

    def __call__(self, word: str) -> list[Token]:
        last_tokens = self._best_last_tokens(word)
        tokens: list[Token] = []
        end = len(word)
        while end > 0:
            token_id, start, _ = last_tokens[end]
            if token_id == self._unknown and tokens and tokens[-1][0] == self._unknown:
                end = tokens.pop()[2]  # A run of unknown characters is one token.
            tokens.append((token_id, start, end))
            end = start
        tokens.reverse()
        return tokens

    def _best_last_tokens(self, word: str) -> list[Token]:
        """Return, for each position, the last token of the likeliest way to cut the word up to there."""
        best_scores = [0.0] + [-math.inf] * len(word)
        last_tokens: list[Token] = [(self._unknown, max(end - 1, 0), end) for end in range(len(best_scores))]
        for start in range(len(word)):
            for end in range(start + 1, min(start + self._longest, len(word)) + 1):
                token_id = self._vocab.get(word[start:end])
                if token_id is not None:
                    score = best_scores[start] + self._scores[token_id]
                elif end == start + 1:
                    token_id, score = self._unknown, best_scores[start] + self._unknown_score
                else:
                    continue
                if score > best_scores[end]:
                    best_scores[end] = score
                    last_tokens[end] = (token_id, start, end)
        return last_tokens
