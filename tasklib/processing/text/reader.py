"""From texts to a network's outputs. A text that is too long is read in windows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.recipe import Recipe, WordPieceRules
from tasklib.core.tensors import Array, Signature, strings
from tasklib.processing.network import Network
from tasklib.processing.text.offsets import normalized
from tasklib.processing.text.tokenizers.regex import RegexTokenizer
from tasklib.processing.text.tokenizers.unigram import Unigram
from tasklib.processing.text.tokenizers.wordpiece import WordPiece
from tasklib.processing.text.tokens import Legibility, Tokenizer, check_text, feed_for


def tokenizer_of(recipe: Recipe) -> Tokenizer:
    if recipe.text.foreign_tokenizer:
        raise ModelError(
            f"its tokenizer is {recipe.text.foreign_tokenizer}, which tasklib lacks. "
            "It reads a tokenizer.json with BERT's WordPiece, byte-level BPE or Unigram.",
            is_undescribed=True,
        )
    recipe.require("vocab")
    assert recipe.text.vocab is not None
    if recipe.text.stages:
        from tasklib.processing.text.tokenizers.staged import StagedTokenizer  # BERT's models need not import it.

        return StagedTokenizer(recipe.text.stages, recipe.text.vocab, recipe.text)
    if recipe.text.piece_scores:
        return Unigram(recipe.text.vocab, recipe.text.piece_scores, bool(recipe.text.lowercase))
    if recipe.text.wordpiece or (recipe.text.delimiter is None and "[CLS]" in recipe.text.vocab):
        rules = recipe.text.wordpiece or WordPieceRules()
        return WordPiece(
            recipe.text.vocab,
            rules if recipe.text.lowercase is None else replace(rules, lowercase=recipe.text.lowercase),
        )
    return RegexTokenizer(recipe.text.vocab, recipe.text.delimiter, recipe.text.lowercase)


@dataclass
class Window:
    """As much of a text as the model reads at once."""

    text: str
    ids: list[int]
    value: Array = field(init=False)
    """What was kept of the network's outputs for it."""


class TextReader:
    """Runs a model on texts of any length, whether it takes their tokens or the texts themselves.

    `wanted` are the indices of the outputs to read, and None is all. `also_required` names the options that the
    task needs beside a vocabulary, so that the caller hears of all that is missing at once.
    """

    def __init__(
        self, network: Network, recipe: Recipe, wanted: Sequence[int] | None, also_required: tuple[str, ...] = ()
    ) -> None:
        self._network = network
        self._wanted = wanted
        takes_text = takes_whole_texts(network.signature)
        required = [*also_required] if takes_text else [*also_required, "vocab"]
        if not recipe.text.foreign_tokenizer:  # No option would help then, and `tokenizer_of` says so.
            recipe.require(*required)

        # A model that takes texts needs a tokenizer only to have a long one cut into windows.
        self._tokenizer = tokenizer_of(recipe) if recipe.text.vocab or not takes_text else None
        self._legibility = Legibility(self._tokenizer) if self._tokenizer else None
        self._feed = None
        if self._tokenizer and not takes_text:
            self._feed = feed_for(network.signature, recipe, self._tokenizer.padding)
        self._length = self._feed.length if self._feed else recipe.text.max_length
        self._lowercase = self._tokenizer.lowercase if self._tokenizer else recipe.text.lowercase

    async def read(
        self,
        texts: Sequence[object],
        keep: Callable[[Window, list[Array]], Array],
        prefix: str = "",
        on_step: Callable[[int, int], object] | None = None,
        *,
        is_probe: bool = False,
    ) -> list[list[Window]]:
        """Return each text's windows, with what `keep` takes from their rows of the outputs.

        A blank text has none. Nor has one with no word that the model knows, unless it is a probe. Each window starts
        with `prefix`. `on_step` is told how many are done, and how many there are.
        """
        by_text = [list(self._windows(check_text(text), prefix, is_probe)) for text in texts]
        waiting, done = [window for windows in by_text for window in windows], 0
        for batch, inputs in self._batches(waiting):
            outputs = await self._network.run(inputs, self._wanted)
            for row, window in enumerate(batch):
                # The output for one text alone may have no axis for the batch.
                rows = [output[row] if output.ndim > 1 or len(batch) > 1 else output for output in outputs]
                window.value = keep(window, rows)
            done += len(batch)
            if on_step:
                on_step(done, len(waiting))
        return by_text

    def _batches(self, windows: Sequence[Window]) -> Iterator[tuple[list[Window], list[Array]]]:
        """Yield the windows that can run together, with the model's inputs for them."""
        if self._feed:
            for group in self._feed.batches([window.ids for window in windows]):
                batch = [windows[index] for index in group]
                yield batch, self._feed.tensors([window.ids for window in batch])
            return
        rank = len(self._network.signature.inputs[0].shape or [1])
        for window in windows:
            yield [window], [strings([window.text.lower() if self._lowercase else window.text], [1] * rank)]

    def _windows(self, text: str, prefix: str, is_probe: bool) -> Iterator[Window]:
        if not text.strip():
            return
        text = normalized("NFC", prefix + text)  # Models have seen letters and their accents composed.
        if not self._tokenizer or not self._length:
            yield Window(text, [])
            return
        tokens = self._tokenizer.encode(text)
        lead = [token_id for token_id, _, end in tokens if end <= len(prefix.rstrip())] if prefix else []
        before, after, tokens = [*self._tokenizer.start, *lead], self._tokenizer.end, tokens[len(lead) :]
        if self._legibility and not is_probe and not self._legibility.can_read(tokens):
            return
        room = max(1, self._length - len(before) - len(after))
        for first in range(0, len(tokens), room):
            ids, starts, ends = zip(*tokens[first : first + room], strict=True)
            yield Window(text[starts[0] : ends[-1]], [*before, *ids, *after])


def takes_whole_texts(signature: Signature) -> bool:
    return [spec.datatype for spec in signature.inputs] == ["BYTES"]


def mean_of(windows: Sequence[Window]) -> Array:
    """Average the windows' values, each counting by its length."""
    if len(windows) == 1:
        return windows[0].value
    lengths = [len(window.ids) for window in windows]
    return np.asarray(np.average([window.value for window in windows], axis=0, weights=lengths))
