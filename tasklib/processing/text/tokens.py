"""From token ids to the inputs of a text model."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Protocol, runtime_checkable

import numpy as np

from tasklib.core.errors import InputError, ModelError, listed
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import DTYPES, Array, Signature, TensorSpec
from tasklib.formats.vocabulary import WORD_START

Token = tuple[int, int, int]
"""An id, and where in the text it starts and ends."""

MAX_CHARACTERS = 500_000
TEXTS_AT_ONCE = 64
_USUAL_LENGTH = 512
_BATCH_TOKENS = 2048  # Attention's memory grows with a batch, and a CPU gains nothing from larger ones.
_PADDING_TOKENS = 8
"""The most padding in one batch. It takes as long as real tokens do, and one more run takes as long as about six."""


class Tokenizer(Protocol):
    start: list[int]
    """The ids that go before a text."""
    end: list[int]
    """Those that go after it."""
    padding: int
    unknown: int | None
    """The id of what it cannot spell. A tokenizer of bytes has none."""
    vocab: Mapping[str, int]
    lowercase: bool

    def encode(self, text: str) -> list[Token]: ...


@runtime_checkable
class PairTokenizer(Tokenizer, Protocol):
    """One that can join two texts, and whose offsets point into the text as it was given."""

    between: list[int]
    marks_second_text: bool
    """Whether the second text has the segment 1."""

    def continues_word(self, text: str, previous: Token, token: Token) -> bool: ...


def has_capitals(vocab: Iterable[str]) -> bool:
    """Whether a vocabulary is cased. Special tokens such as [CLS], <PAD> and UNK do not count."""
    return any("A" <= token[:1] <= "Z" and not (token.isupper() and token[1:]) for token in vocab)


class Legibility:
    """Tells the texts of which a model can read nothing: unknown tokens, with at most punctuation between them."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def can_read(self, tokens: Sequence[Token]) -> bool:
        ids = {token_id for token_id, _, _ in tokens}
        if self._tokenizer.unknown not in ids:
            return bool(ids)
        return not ids <= self._wordless

    @cached_property
    def _wordless(self) -> set[int | None]:
        vocab = self._tokenizer.vocab
        marks = {index for token, index in vocab.items() if all(map(_is_punctuation_or_space, token))}
        return {self._tokenizer.unknown, *marks}


def _is_punctuation_or_space(character: str) -> bool:
    return character == WORD_START or unicodedata.category(character)[0] in "PZC"


def check_text(text: object, what: str = "text") -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected a {what}, got {type(text).__name__}. Pass a string.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The {what} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it.")
    return text


def takes_tokens(signature: Signature) -> bool:
    """Whether it takes one to four rows of numbers. A single number beside them is a training step, as in BertQA."""
    rows = [spec for spec in signature.inputs if spec.shape != ()]
    return 1 <= len(rows) <= 4 and all(spec.shape is None or len(spec.shape) == 2 for spec in rows)


def takes_sparse_tokens(signature: Signature) -> bool:
    """Whether it takes the ids of all texts in one list, and beside it the text and place of each."""
    return sorted(len(spec.shape or ()) for spec in signature.inputs) == [1, 2]


def feed_for(signature: Signature, recipe: Recipe, padding: int) -> "TokenFeed | SparseFeed":
    return SparseFeed(signature) if takes_sparse_tokens(signature) else TokenFeed(signature, recipe, padding)


class SparseFeed:
    """Fills the two inputs of the Universal Sentence Encoder."""

    length = 128
    """The Universal Sentence Encoder drops what comes after."""

    def __init__(self, signature: Signature) -> None:
        self._specs = signature.inputs

    def batches(self, rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
        count = _BATCH_TOKENS // self.length
        for start in range(0, len(rows), count):
            yield list(range(start, min(start + count, len(rows))))

    def tensors(self, rows: Sequence[Sequence[int]]) -> list[Array]:
        ids = [token_id for row in rows for token_id in row]
        places = [(index, place) for index, row in enumerate(rows) for place in range(len(row))]
        return [np.array(ids if len(spec.shape or ()) == 1 else places, DTYPES[spec.datatype]) for spec in self._specs]


class TokenFeed:
    """Fills a model's ids, mask, segments and positions."""

    def __init__(self, signature: Signature, recipe: Recipe, padding: int, longest: int = _USUAL_LENGTH) -> None:
        self._specs = signature.inputs
        self._padding = padding
        names = recipe.input_names or [spec.name for spec in self._specs]
        self._roles = _roles(names, self._specs)
        batch, length = self._specs[self._roles.index("ids")].shape or (-1, -1)
        self._fixed_length = max(length, 0)
        self._takes_batches = batch == -1 and (length > 0 or "mask" in self._roles) and not recipe.text.batch_dependent
        self.length = self._fixed_length or min(recipe.text.max_length or longest, longest)
        """The most tokens that the model reads at once."""

    def batches(self, rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
        """The rows' indices in groups of similar length, which need little padding."""
        order = sorted(range(len(rows)), key=lambda index: -len(rows[index]))
        at = 0
        while at < len(order):
            width = self._fixed_length or len(rows[order[at]])
            count = max(1, _BATCH_TOKENS // max(width, 1)) if self._takes_batches else 1
            group = order[at : at + count]
            if not self._fixed_length:
                padding = accumulate(width - len(rows[index]) for index in group)
                group = group[: sum(total <= _PADDING_TOKENS for total in padding)]
            yield group
            at += len(group)

    def tensors(self, rows: Sequence[Sequence[int]], second_segment: int | None = None) -> list[Array]:
        shape = (len(rows), self._fixed_length or max(map(len, rows)) or 1)
        return [
            self._filled(role, np.zeros(shape, DTYPES[spec.datatype]), rows, second_segment)
            for role, spec in zip(self._roles, self._specs, strict=True)
        ]

    def _filled(self, role: str, tensor: Array, rows: Sequence[Sequence[int]], second_segment: int | None) -> Array:
        if role == "step":
            return np.array(1, tensor.dtype)
        for index, row in enumerate(rows):
            if role == "ids":
                tensor[index, : len(row)] = row
                tensor[index, len(row) :] = self._padding
            elif role == "mask":
                tensor[index, : len(row)] = 1
            elif role == "positions":
                tensor[index] = np.arange(tensor.shape[1])
            elif second_segment:
                tensor[index, second_segment : len(row)] = 1
        return tensor


def _roles(names: Sequence[str], specs: Sequence[TensorSpec]) -> list[str]:
    """What each input takes. Names tell, and where none does, the order is BERT's: ids, mask, segments."""
    roles = ["step" if spec.shape == () else _role_by_name(name) for name, spec in zip(names, specs, strict=False)]
    unknown = [index for index, role in enumerate(roles) if not role]
    if set(roles) <= {"", "step"} and len(unknown) <= 3:
        for index, role in zip(unknown, ("ids", "mask", "segments"), strict=False):
            roles[index] = role
    elif "ids" not in roles and len(unknown) == 1:
        roles[unknown[0]] = "ids"
    if "" in roles or roles.count("ids") != 1 or len(roles) != len(specs):
        raise ModelError(
            f"its inputs are {listed(map(repr, names))}, and tasklib cannot tell what each takes. "
            "It can fill input_ids, attention_mask, token_type_ids and position_ids."
        )
    return roles


def _role_by_name(name: str) -> str:
    words = {"mask": "mask|attention", "segments": "segment|type", "positions": "position|pos_?id", "ids": "ids"}
    return next((role for role, pattern in words.items() if re.search(pattern, name, re.IGNORECASE)), "")
