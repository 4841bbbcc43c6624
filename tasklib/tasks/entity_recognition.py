"""Entity recognition: which words name people, places and the like?"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.tensors import Array
from tasklib.host.interface import OnProgress, Progress
from tasklib.processing.activation import check_numbers, softmax
from tasklib.processing.labels import fit_labels
from tasklib.processing.network import wrong_task_error
from tasklib.processing.scores import permitted
from tasklib.processing.text.offsets import ComposedText
from tasklib.processing.text.reader import tokenizer_of
from tasklib.processing.text.tokens import PairTokenizer, Token, TokenFeed, check_text, takes_tokens
from tasklib.processing.text.windows import overlapping_windows
from tasklib.results import Entity, EntityResult
from tasklib.tasks.pipeline import Part, Pipeline

_OUTSIDE = "O"
_LONGEST_WINDOW = 320
"""These models are trained on sentences. Past about 400 tokens, bert-base-NER breaks names apart."""
# The letters before a tag, in the schemes BIO, BIOES and BILOU.
_OPENING = ("B", "S", "U")
_CLOSING = ("E", "L", "S", "U")


class _Tag(NamedTuple):
    letter: str
    kind: str


class _Word(NamedTuple):
    start: int
    end: int
    tag: _Tag
    score: float


class EntityRecogniser(Pipeline[EntityResult]):
    """A word gets the tag of its first token, as such models are trained."""

    INPUTS = {"text": "text"}
    LOAD_OPTIONS = ("labels", "vocab", "lowercase")
    DEFAULTS = {"score_threshold": 0.0, "allowlist": None, "denylist": None, "on_progress": None}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        signature = self.main.signature
        shape = signature.outputs[0].shape or ()
        if not takes_tokens(signature) or len(shape) != 3 or "hidden_state" in signature.outputs[0].name:
            raise wrong_task_error(signature, "tokens as its input, and a score for each tag of each as its output")
        self.recipe.require("labels")
        tokenizer = tokenizer_of(self.recipe)
        if not isinstance(tokenizer, PairTokenizer):
            raise wrong_task_error(signature, "a WordPiece `vocab` or a tokenizer.json")
        self._tokenizer = tokenizer
        self._feed = TokenFeed(signature, self.recipe, tokenizer.padding)

    async def prepare(self) -> None:
        logits = await self._logits([])
        self._tags = [_tag(name) for name in fit_labels(self.recipe.labels or (), logits.shape[-1])]
        if _Tag("I", _OUTSIDE) not in self._tags:
            raise ModelError(f'none of its tags is "{_OUTSIDE}", so every word would be an entity. Pass `labels`.')

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tag.kind for tag in self._tags if tag.kind != _OUTSIDE))

    async def predict(
        self,
        text: str,
        *,
        score_threshold: float,
        allowlist: Sequence[str] | None,
        denylist: Sequence[str] | None,
        on_progress: OnProgress | None,
    ) -> EntityResult:
        is_wanted = dict(zip(self.labels, permitted(self.labels, allowlist, denylist), strict=True))
        composed = ComposedText(check_text(text))
        tokens = self._tokenizer.encode(composed.text)
        if not tokens:
            return EntityResult([])
        scores = await self._scores([token_id for token_id, _, _ in tokens], on_progress)

        entities = []
        for words in _grouped(self._words(composed.text, tokens, scores)):
            kind, score = words[0].tag.kind, sum(word.score for word in words) / len(words)
            start, end = composed.original_span(words[0].start, words[-1].end)
            name = text[start:end].strip()  # A token can hold the space before its word.
            if name and is_wanted.get(kind) and score >= score_threshold:
                start = text.index(name, start)
                entities.append(Entity(kind, name, start, start + len(name), score))
        return EntityResult(entities)

    async def _scores(self, ids: list[int], on_progress: OnProgress | None) -> Array:
        """Return each token's probability of each tag, from the window in which it has the most context."""
        room = min(self._feed.length, _LONGEST_WINDOW) - len(self._tokenizer.start) - len(self._tokenizer.end)
        windows = list(overlapping_windows(len(ids), room))
        scores = np.empty((len(ids), len(self._tags)), np.float32)
        for done, (window, owned) in enumerate(windows, start=1):
            logits = await self._logits(ids[window])
            scores[owned] = softmax(logits[owned.start - window.start : owned.stop - window.start])
            if on_progress:
                on_progress(Progress("windows", done, len(windows)))
        return scores

    async def _logits(self, ids: list[int]) -> Array:
        before = self._tokenizer.start
        [logits] = await self.main.run(self._feed.tensors([[*before, *ids, *self._tokenizer.end]]), wanted=[0])
        return check_numbers(logits[0, len(before) : len(before) + len(ids)])

    def _words(self, text: str, tokens: Sequence[Token], scores: Array) -> list[_Word]:
        words: list[_Word] = []
        tags, best = scores.argmax(axis=1).tolist(), scores.max(axis=1).tolist()
        for place, token in enumerate(tokens):
            _, start, end = token
            if place and self._tokenizer.continues_word(text, tokens[place - 1], token):
                words[-1] = words[-1]._replace(end=end)
            else:
                words.append(_Word(start, end, self._tags[tags[place]], best[place]))
        return words


def _tag(name: str) -> _Tag:
    match = re.fullmatch("([BIESLU])-(.+)", name)
    return _Tag(match[1], match[2]) if match else _Tag("I", name)


def _grouped(words: Sequence[_Word]) -> Iterator[list[_Word]]:
    group = [words[0]]
    for word in words[1:]:
        last = group[-1].tag
        if word.tag.kind != last.kind or word.tag.letter in _OPENING or last.letter in _CLOSING:
            yield group
            group = []
        group.append(word)
    yield group


PIPELINE = EntityRecogniser
