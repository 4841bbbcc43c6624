"""A tokenizer.json, run as its stages. No library runs on both hosts, so this follows `tokenizers` step by step."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from tasklib.core.recipe import TextRecipe
from tasklib.formats.model_file import parsing
from tasklib.processing.text.tokenizers import normalisers
from tasklib.processing.text.tokenizers.added import AddedTokens
from tasklib.processing.text.tokenizers.bpe import BytePairs
from tasklib.processing.text.tokenizers.decoders import decoded
from tasklib.processing.text.tokenizers.sentencepiece import LikeliestPieces
from tasklib.processing.text.tokenizers.splitters import BYTE_SPELLINGS, splitter_for
from tasklib.processing.text.tokenizers.stage import Settings, steps_of
from tasklib.processing.text.tokenizers.template import template_for
from tasklib.processing.text.tokenizers.traced import Traced, is_whitespace
from tasklib.processing.text.tokens import Token

_LONGEST_CACHED_WORD = 40
_CACHED_WORDS = 16_384
_WRITTEN_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
"""How the names of their letters begin."""


class StagedTokenizer:
    def __init__(self, file: Settings, vocab: Mapping[str, int], recipe: TextRecipe) -> None:
        with parsing("its tokenizer"):
            self._normalisers = list(map(normalisers.normaliser_for, steps_of(file.get("normalizer"), "normalizers")))
            self.lowercase = bool(recipe.lowercase)
            if self.lowercase:
                self._normalisers.append(normalisers.lowercase)
            self._splitters = list(map(splitter_for, steps_of(file.get("pre_tokenizer"), "pretokenizers")))

            self._cut: Callable[[str], list[Token]]
            if recipe.piece_scores:
                self._cut = LikeliestPieces(vocab, recipe.piece_scores, file["model"])
            else:
                self._cut = BytePairs(vocab, file["model"])
            self.unknown: int | None = file["model"].get("unk_id", vocab.get(file["model"].get("unk_token")))
            self._cut_cached = lru_cache(maxsize=_CACHED_WORDS)(self._cut)

            self.vocab, self._added, self._decoder = vocab, file.get("added_tokens", []), file.get("decoder")
            added = {str(token["content"]): token for token in self._added}
            self._added_as_given = AddedTokens({text: it for text, it in added.items() if not it["normalized"]})
            self._added_once_normalised = AddedTokens(
                {self._normalised(Traced.of(text)).text: it for text, it in added.items() if it["normalized"]}
            )
            self._template = template = template_for(steps_of(file.get("post_processor"), "processors"))
            self.start, self.between, self.end = (
                list(map(int, ids)) for ids in (template.start, template.between, template.end)
            )
            self.marks_second_text = template.marks_second_text
            self.padding = next((int(added[name]["id"]) for name in ("<pad>", "[PAD]") if name in added), 0)

    def encode(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        for word, added_id in self._words(text):
            if added_id is not None:
                pieces = [(added_id, 0, len(word.text))]
            else:
                pieces = (self._cut_cached if len(word.text) <= _LONGEST_CACHED_WORD else self._cut)(word.text)
            for token_id, first, last in pieces:
                start, end = word.origin(first, last)
                if self._template.trims_spaces:
                    start, end = self._trimmed(word.text[first:last], start, end, is_first=not tokens or start == 0)
                tokens.append((token_id, start, end))
        return tokens

    def decode(self, ids: Iterable[int]) -> str:
        """Return the text of some tokens, without the special ones."""
        with parsing("its tokenizer"):
            return decoded([self._spellings[index] for index in ids if index in self._spellings], self._decoder)

    @cached_property
    def _spellings(self) -> dict[int, str]:
        spellings = {index: token for token, index in self.vocab.items()}
        for token in self._added:
            spellings[token["id"]] = token["content"]
            if token["special"]:
                del spellings[token["id"]]
        return spellings

    def continues_word(self, text: str, previous: Token, token: Token) -> bool:
        """The stages' own words will not do: they keep punctuation, and whole sentences of Chinese."""
        if token[1] < previous[2]:  # They share the bytes of one character, or the first is only a word's mark.
            return True
        seam = text[token[1] - 1 : token[1] + 1]
        return token[1] == previous[2] and len(seam) == 2 and all(map(_is_in_spaced_word, seam))

    def _normalised(self, traced: Traced) -> Traced:
        for normalise in self._normalisers:
            traced = normalise(traced)
        return traced

    def _words(self, text: str) -> Iterator[tuple[Traced, int | None]]:
        """Yield each word, with its id if it is an added token."""
        for given, given_id in self._added_as_given.split(Traced.of(text)):
            if given_id is not None:
                yield given, given_id
                continue
            for part, part_id in self._added_once_normalised.split(self._normalised(given)):
                words = [part]
                if part_id is None:
                    for split in self._splitters:
                        words = [smaller for word in words for smaller in split(word)]
                yield from ((word, part_id) for word in words)

    def _trimmed(self, spelling: str, start: int, end: int, *, is_first: bool) -> tuple[int, int]:
        leading, trailing = _leading_spaces(spelling), _leading_spaces(spelling[::-1])
        if is_first and leading == 1 and self._template.keeps_first_space:
            leading = 0
        start = min(start + leading, end)
        return start, max(end - trailing, start) if end >= trailing else end


def _leading_spaces(spelling: str) -> int:
    for count, character in enumerate(spelling):
        if character != BYTE_SPELLINGS[ord(" ")] and not is_whitespace(character):
            return count
    return len(spelling)


def _is_in_spaced_word(character: str) -> bool:
    is_letter = unicodedata.category(character)[0] in "LMN"
    return is_letter and not unicodedata.name(character, "").startswith(_WRITTEN_WITHOUT_SPACES)
