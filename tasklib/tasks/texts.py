"""From texts to a score for each label."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tasklib.recipe import Recipe, WordPieceRules
from tasklib.runtimes.engine import Engine
from tasklib.tasks.pipeline import Pipeline, R_co
from tasklib.tasks.regex_tokenizer import RegexTokenizer
from tasklib.tasks.scores import check_class_count, class_count, class_scores
from tasklib.tasks.tokens import TokenFeed, Tokenizer, check_text, takes_tokens
from tasklib.tasks.wordpiece import WordPiece
from tasklib.tensors import Array, strings


def tokenizer_of(recipe: Recipe) -> Tokenizer:
    assert recipe.vocab is not None
    if recipe.wordpiece or (recipe.delimiter is None and "[CLS]" in recipe.vocab):
        return WordPiece(recipe.vocab, recipe.wordpiece or WordPieceRules())
    return RegexTokenizer(recipe.vocab, recipe.delimiter)


@dataclass(frozen=True)
class Window:
    """As much of a text as the model reads at once."""

    text: str
    ids: list[int]


class TextPipeline(Pipeline[R_co]):
    """A task whose model classifies a text. One that is too long is read in windows, and their scores pooled."""

    INPUTS = ("text",)
    LOAD_OPTIONS = ("labels", "vocab", "activation")

    def __init__(self, engine: Engine, recipe: Recipe) -> None:
        super().__init__(engine, recipe)
        signature = engine.signature
        takes_text = [spec.datatype for spec in signature.inputs] == ["BYTES"]
        count = class_count(signature)
        if count is None or not (takes_text or takes_tokens(signature)):
            raise self.misfit("a text or its tokens as its input, and a score for each class as its output")
        recipe.require("labels", *("vocab",) * (not takes_text))
        check_class_count(count, recipe)
        self._tokenizer = tokenizer_of(recipe) if recipe.vocab else None
        self._feed = (
            TokenFeed(signature, recipe, self._tokenizer.padding) if self._tokenizer and not takes_text else None
        )
        self._length = self._feed.length if self._feed else recipe.max_length

    @abstractmethod
    def result(self, scores: Array, **options: Any) -> R_co: ...

    async def predict(self, text: str, **options: Any) -> R_co:
        return (await self.predict_batch([(text,)], **options))[0]

    async def predict_batch(self, batch: Sequence[tuple[Any, ...]], **options: Any) -> Sequence[R_co]:
        texts = [list(self._windows(check_text(text))) for (text,) in batch]
        scores = iter(await self._scores([window for windows in texts for window in windows]))
        return [self.result(self._pooled([next(scores) for _ in windows], windows), **options) for windows in texts]

    def _windows(self, text: str) -> Iterator[Window]:
        if not self._tokenizer or not self._length:
            yield Window(text, [])
            return
        start, end = self._tokenizer.start, self._tokenizer.end
        tokens = self._tokenizer.encode(text)
        room = max(1, self._length - len(start) - len(end))
        for first in range(0, len(tokens) or 1, room):
            part = tokens[first : first + room]
            yield Window(text[part[0][1] : part[-1][2]] if part else text, [*start, *(t[0] for t in part), *end])

    async def _scores(self, windows: Sequence[Window]) -> list[Array]:
        rows: dict[int, Array] = {}
        if self._feed:
            for group in self._feed.batches([window.ids for window in windows]):
                outputs = await self.infer(*self._feed.tensors([windows[index].ids for index in group]))
                rows.update(zip(group, outputs[0].reshape(len(group), -1), strict=True))
        else:
            shape = [1] * len(self.engine.signature.inputs[0].shape or [1])
            for index, window in enumerate(windows):
                rows[index] = (await self.infer(strings([window.text], shape)))[0]
        return [class_scores(rows[index], self.recipe) for index in range(len(windows))]

    def _pooled(self, scores: list[Array], windows: Sequence[Window]) -> Array:
        if len(scores) == 1:
            return scores[0]
        if self.recipe.activation == "sigmoid":  # Independent labels: one that holds anywhere holds for the text.
            return np.asarray(np.max(scores, axis=0))
        return np.asarray(np.average(scores, axis=0, weights=[len(window.ids) for window in windows]))
