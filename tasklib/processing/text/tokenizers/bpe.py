"""Byte-pair encoding, which merges a word's characters in the order that its training chose."""

import heapq
from collections.abc import Mapping

from tasklib.processing.text.tokenizers.stage import Settings, lacking
from tasklib.processing.text.tokens import Token

_UNSUPPORTED = ("continuing_subword_prefix", "end_of_word_suffix", "byte_fallback", "dropout", "fuse_unk")


class BytePairs:
    def __init__(self, vocab: Mapping[str, int], settings: Settings) -> None:
        for name in _UNSUPPORTED:
            if settings.get(name):
                raise lacking(f"BPE with {name}")
        self._vocab = vocab
        self._prefers_whole_words = bool(settings.get("ignore_merges"))
        self._unknown = vocab[settings["unk_token"]] if settings.get("unk_token") else None
        self._merges: dict[tuple[int, int], tuple[int, int]] = {}
        """For a pair of ids: the rank of their merge, and the id that it makes."""
        for rank, merge in enumerate(settings["merges"]):
            left, right = merge.split(" ") if isinstance(merge, str) else merge
            self._merges[vocab[left], vocab[right]] = (rank, vocab[left + right])

    def __call__(self, word: str) -> list[Token]:
        if self._prefers_whole_words and word in self._vocab:
            return [(self._vocab[word], 0, len(word))]
        tokens = []
        for place, character in enumerate(word):
            if (token_id := self._vocab.get(character, self._unknown)) is not None:
                tokens.append((token_id, place, place + 1))
        return self._merged(tokens)

    def _merged(self, tokens: list[Token]) -> list[Token]:
        """Take the merges from a heap, so that a very long word costs little more than its length."""
        alive = dict(enumerate(tokens))
        following = {index: index + 1 for index in alive}
        preceding = {index: index - 1 for index in alive}
        waiting: list[tuple[int, int]] = []

        def merge_at(index: int) -> tuple[int, int] | None:
            if index not in alive or following[index] not in alive:
                return None
            return self._merges.get((alive[index][0], alive[following[index]][0]))

        def consider(index: int) -> None:
            if merge := merge_at(index):
                heapq.heappush(waiting, (merge[0], index))

        for index in range(len(tokens)):
            consider(index)
        while waiting:
            rank, index = heapq.heappop(waiting)
            merge = merge_at(index)
            if merge is None or merge[0] != rank:  # A neighbour has changed since.
                continue
            right = following[index]
            alive[index] = (merge[1], alive[index][1], alive.pop(right)[2])
            following[index] = following[right]
            preceding[following[index]] = index
            consider(preceding[index])
            consider(index)
        return list(alive.values())
