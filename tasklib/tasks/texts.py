"""From a text to a score for each label."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from tasklib.errors import InputError, ModelError
from tasklib.recipe import Recipe
from tasklib.runtimes.engine import Engine
from tasklib.tasks.pipeline import Pipeline, R_co
from tasklib.tasks.scores import check_class_count, class_count, class_scores
from tasklib.tensors import DTYPES, Array

_MODEL_MAKER_DELIMITER = r"[^\w\']+"


class TextPipeline(Pipeline[R_co]):
    """A task whose model classifies a text."""

    INPUTS = ("text",)
    LOAD_OPTIONS = ("labels", "vocab", "activation")

    def __init__(self, engine: Engine, recipe: Recipe) -> None:
        super().__init__(engine, recipe)
        spec, *others = engine.signature.inputs
        count = class_count(engine.signature)
        if others or len(spec.shape or ()) != 2 or not spec.datatype.startswith("INT") or count is None:
            raise self.misfit("token ids as its input, and a score for each class as its output")
        recipe.require("labels", "vocab")
        check_class_count(count, recipe)
        assert recipe.vocab is not None
        assert spec.shape
        self._tokenizer = RegexTokenizer(recipe.vocab, recipe.delimiter or _MODEL_MAKER_DELIMITER)
        self._length, self._dtype = spec.shape[1], DTYPES[spec.datatype]

    async def scores(self, text: object) -> Array:
        """A text that is too long for the model is read in windows, whose scores count by their length."""
        if not isinstance(text, str):
            raise InputError(f"Expected a text, got {type(text).__name__}. Pass a string.")
        rows, weights = [], []
        for window in self._tokenizer.windows(text, self._length):
            ids = np.full((1, self._length), self._tokenizer.padding, self._dtype)
            ids[0, : len(window)] = window
            outputs = await self.infer(ids)
            rows.append(class_scores(outputs[0], self.recipe))
            weights.append(len(window) or 1)
        return rows[0] if len(rows) == 1 else np.average(rows, axis=0, weights=weights)


class RegexTokenizer:
    """Splits at a pattern and looks each piece up as it is, as the TFLite Task Library does."""

    def __init__(self, vocab: Mapping[str, int], delimiter: str) -> None:
        try:
            self._delimiter = re.compile(delimiter, re.ASCII)  # In that library's RE2, \w is ASCII.
        except re.error as error:
            raise ModelError(f"its tokenizer's pattern {delimiter!r} is not supported: {error}.") from error
        self._vocab = vocab
        self._start = [vocab["<START>"]] if "<START>" in vocab else []
        self._unknown = vocab.get("<UNKNOWN>", 0)
        self.padding = vocab.get("<PAD>", 0)

    def windows(self, text: str, length: int) -> Iterator[list[int]]:
        words = self._delimiter.split(text)[:: self._delimiter.groups + 1]
        ids = [self._vocab.get(word, self._unknown) for word in words if word]
        room = length - len(self._start)
        for first in range(0, len(ids) or 1, room):
            yield self._start + ids[first : first + room]
