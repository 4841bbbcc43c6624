"""Entity recognition: which words name people, places and the like?"""

from collections.abc import Mapping, Sequence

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
from tasklib.processing.text.tags import OUTSIDE, Tag, Word, names_in
from tasklib.processing.text.tidying import tidied
from tasklib.processing.text.tokens import PairTokenizer, TokenFeed, check_text, takes_tokens
from tasklib.processing.text.truecasing import Truecaser
from tasklib.processing.text.windows import overlapping_windows
from tasklib.results import Entity, EntityResult
from tasklib.tasks.pipeline import Part, Pipeline

_LONGEST_WINDOW = 320
"""These models are trained on sentences. Past about 400 tokens, bert-base-NER breaks names apart."""
_PROBE = "Hi this is John Smith, my wife Maria Garcia ordered it in Berlin"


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
        self._tags = [Tag.named(name) for name in fit_labels(self.recipe.labels or (), logits.shape[-1])]
        if Tag("I", OUTSIDE) not in self._tags:
            raise ModelError(f'none of its tags is "{OUTSIDE}", so every word would be an entity. Pass `labels`.')
        self._truecaser = Truecaser(self._tokenizer) if await self._needs_capitals() else None

    async def _needs_capitals(self) -> bool:
        """A model for other things than names, or one that has learnt from chat, is best given a text as it is."""
        if self._tokenizer.lowercase:
            return False
        with_capitals, without = [names_in(text, await self._words(text)) for text in (_PROBE, _PROBE.lower())]
        return len(without) < len(with_capitals)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tag.kind for tag in self._tags if tag.kind != OUTSIDE))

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
        tidy = tidied(composed.text)
        recased = self._truecaser.restored(tidy) if self._truecaser else tidy

        # No name runs over the semicolon that stands for a line break.
        words = [
            word._replace(tag=Tag.named(OUTSIDE)) if composed.text[word.start].isspace() else word
            for word in await self._words(recased, on_progress)
        ]

        entities = []
        for name in names_in(recased, words):
            kind, score = name[0].tag.kind, sum(word.score for word in name) / len(name)
            start, end = name[0].start, name[-1].end
            # A model tags most unknown words with a capital as MISC. If we only guessed that capital, it is no name.
            if kind == "MISC" and recased[start:end] != tidy[start:end] and self._is_guess(recased[start:end]):
                continue
            start, end = composed.original_span(start, end)
            if is_wanted[kind] and score >= score_threshold:
                entities.append(Entity(kind, text[start:end], start, end, score))
        return EntityResult(entities)

    def _is_guess(self, name: str) -> bool:
        return self._truecaser is not None and not all(map(self._truecaser.is_known, name.split()))

    async def _words(self, text: str, on_progress: OnProgress | None = None) -> list[Word]:
        if not (tokens := self._tokenizer.encode(text)):
            return []
        scores = await self._scores([token_id for token_id, _, _ in tokens], on_progress)
        words: list[Word] = []
        tags, best = scores.argmax(axis=1).tolist(), scores.max(axis=1).tolist()
        for place, token in enumerate(tokens):
            _, start, end = token
            if place and self._tokenizer.continues_word(text, tokens[place - 1], token):
                words[-1] = words[-1]._replace(end=end)
            else:
                words.append(Word(start, end, self._tags[tags[place]], best[place]))
        # A token can hold the space before its word, or be nothing but spaces.
        bare = [word._replace(start=word.end - len(text[word.start : word.end].lstrip())) for word in words]
        return [word for word in bare if word.start < word.end]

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


PIPELINE = EntityRecogniser
