"""BERT's tokenizer, with offsets. No library runs on both hosts, so this follows `tokenizers` step by step."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache

from tasklib.core.errors import ModelError
from tasklib.core.recipe import WordPieceRules
from tasklib.processing.text.tokens import Token, has_capitals

_IDEOGRAPH = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0002a6df\U0002a700-\U0002b81f\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f]"
)
_RUN = re.compile(r"[^ \t\n\r]+")
"""A stretch of text between spaces. Punctuation and ideographs can split it into several words."""
_LONGEST_CACHED_RUN = 40
_CACHED_RUNS = 16_384
_MATCHES_NOTHING = "(?!)"
_DROPPED_CATEGORIES = ("Cc", "Cf", "Co", "Cs")  # Control, format, private-use and surrogate characters.
_ACCENT_CATEGORY = "Mn"


class WordPiece:
    """Cuts a text into words, and each word into the longest pieces that the vocabulary has."""

    marks_second_text = True

    def __init__(self, vocab: Mapping[str, int], rules: WordPieceRules) -> None:
        if missing := {rules.start, rules.separator, rules.unknown}.difference(vocab):
            raise ModelError(f"its `vocab` lacks {min(missing)}, so it is not a WordPiece vocabulary.")
        self.vocab = vocab
        self._rules = rules
        self.start, self.end = [vocab[rules.start]], [vocab[rules.separator]]
        self.between = self.end
        self.padding = vocab.get(rules.padding, 0)
        self.unknown: int | None = vocab[rules.unknown]
        self.lowercase = not has_capitals(vocab) if rules.lowercase is None else rules.lowercase
        self._strip_accents = self.lowercase if rules.strip_accents is None else rules.strip_accents
        whole_tokens = [token for token in rules.whole_tokens if token and token in vocab]
        whole_tokens.sort(key=len, reverse=True)
        alternatives = "|".join(map(re.escape, whole_tokens)) or _MATCHES_NOTHING
        self._whole_token = re.compile(f"({alternatives})")
        self._encode_run_cached = lru_cache(maxsize=_CACHED_RUNS)(self._encode_run)

    def continues_word(self, text: str, previous: Token, token: Token) -> bool:
        return token[0] in self._continuations

    @cached_property
    def _continuations(self) -> set[int]:
        """The ids of the pieces that do not start a word."""
        prefix = self._rules.continuation
        return {index for token, index in self.vocab.items() if token.startswith(prefix) and token != prefix}

    def encode(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        part_start = 0
        # Splitting at a group keeps the matches, as every second part.
        for index, part in enumerate(self._whole_token.split(text)):
            is_whole_token = index % 2 == 1
            if is_whole_token:
                tokens.append((self.vocab[part], part_start, part_start + len(part)))
            else:
                for match in _RUN.finditer(part):
                    run = match.group()
                    encode_run = self._encode_run_cached if len(run) <= _LONGEST_CACHED_RUN else self._encode_run
                    shift = part_start + match.start()
                    tokens += [(token_id, start + shift, end + shift) for token_id, start, end in encode_run(run)]
            part_start += len(part)
        return tokens

    def _encode_run(self, run: str) -> list[Token]:
        tokens = []
        for word, places in self._words(run):
            tokens.extend(self._pieces(word, places))
        return tokens

    def _words(self, run: str) -> Iterator[tuple[str, list[int]]]:
        """Yield each normalised word, with the place in the run that each of its characters came from."""
        word: list[str] = []
        places: list[int] = []
        for place, original in enumerate(run):
            for character in self._normalised(original):
                stands_alone = _is_punctuation(character) or (
                    self._rules.split_ideographs and _IDEOGRAPH.match(original)
                )
                if not stands_alone and not character.isspace():
                    word.append(character)
                    places.append(place)
                    continue
                if word:
                    yield "".join(word), places
                    word, places = [], []
                if stands_alone:
                    yield character, [place]
        if word:
            yield "".join(word), places

    def _normalised(self, character: str) -> str:
        if character == "\ufffd" or unicodedata.category(character) in _DROPPED_CATEGORIES:
            return ""
        if self._strip_accents and not character.isascii():
            parts = unicodedata.normalize("NFD", character)
            character = "".join(part for part in parts if unicodedata.category(part) != _ACCENT_CATEGORY)
        return character.lower() if self.lowercase else character

    def _pieces(self, word: str, places: list[int]) -> list[Token]:
        """Take the longest known piece until the word is used up. If none fits, the whole word is unknown."""
        unknown = [(self.vocab[self._rules.unknown], places[0], places[-1] + 1)]
        if len(word) > self._rules.longest_word:
            return unknown
        pieces = []
        start = 0
        while start < len(word):
            prefix = self._rules.continuation if start > 0 else ""
            for end in range(len(word), start, -1):
                token_id = self.vocab.get(prefix + word[start:end])
                if token_id is not None:
                    break
            if token_id is None:
                return unknown
            pieces.append((token_id, places[start], places[end - 1] + 1))
            start = end
        return pieces


def _is_punctuation(character: str) -> bool:
    if character.isascii():
        return not character.isalnum() and character != " "
    return unicodedata.category(character).startswith("P")
