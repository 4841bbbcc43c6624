"""From texts to a score for any labels, by whether a model for inference (NLI) finds that a text entails each."""

from collections.abc import Sequence

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array
from tasklib.processing.activation import check_numbers, softmax
from tasklib.processing.network import Network, wrong_task_error
from tasklib.processing.scores import class_count
from tasklib.processing.text.offsets import normalized
from tasklib.processing.text.reader import tokenizer_of
from tasklib.processing.text.tokens import Legibility, PairTokenizer, TokenFeed, check_text, takes_tokens
from tasklib.processing.text.zero_shot import UNREADABLE_LABEL, Fit, Meaning

_USUAL_HYPOTHESIS = "This example is {}."


class EntailmentScorer:
    """Scores as the zero-shot pipeline of `transformers` does, except that a long text is read to its end."""

    def __init__(self, network: Network, recipe: Recipe, verdicts: Sequence[str]) -> None:
        tokenizer = tokenizer_of(recipe)
        fits = takes_tokens(network.signature) and class_count(network.signature) in (-1, len(verdicts))
        if not fits or not isinstance(tokenizer, PairTokenizer):
            raise wrong_task_error(network.signature, f"two texts' tokens as its input, and {len(verdicts)} scores")
        self._network = network
        self._tokenizer = tokenizer
        self._legibility = Legibility(tokenizer)
        self._feed = TokenFeed(network.signature, recipe, tokenizer.padding)
        self._hypothesis = recipe.text.hypothesis or _USUAL_HYPOTHESIS
        self._judges_alone = recipe.scores.activation == "none"
        self._entailment = _find("entail", verdicts, otherwise=0)
        self._contradiction = _find("contradict", verdicts, otherwise=-1 if self._entailment == 0 else 0)

    async def fits(self, texts: Sequence[object], meanings: Sequence[Meaning]) -> list[Fit | None]:
        """A text with no word in it gets None."""
        if any(len(meaning) > 1 for meaning in meanings):
            raise InputError(
                "This model judges a hypothesis, so each of the `labels` takes a description, not examples."
            )
        labels = [description for (description,) in meanings]
        if not all(map(self._ids, labels)):
            raise InputError(UNREADABLE_LABEL)
        tokenizer = self._tokenizer
        hypotheses = [self._ids(self._hypothesis.replace("{}", label)) for label in labels]
        longest = max(map(len, hypotheses))
        room = self._feed.length - len([*tokenizer.start, *tokenizer.between, *tokenizer.end]) - longest
        if room < self._feed.length // 4:
            raise InputError(f"One of the `labels` makes a hypothesis of {longest} tokens, which leaves too few.")
        return [await self._fit(check_text(text), hypotheses, room) for text in texts]

    def _ids(self, text: str) -> list[int]:
        """A text with no word that the model knows has none."""
        tokens = self._tokenizer.encode(normalized("NFC", text)) if text.strip() else []
        return [token_id for token_id, _, _ in tokens] if self._legibility.can_read(tokens) else []

    async def _fit(self, text: str, hypotheses: Sequence[list[int]], room: int) -> Fit | None:
        ids = self._ids(text)
        if not ids:
            return None
        windows = [ids[start : start + room] for start in range(0, len(ids), room)]
        logits = np.array([await self._logits(window, hypotheses) for window in windows])
        # A label that holds anywhere holds for the text.
        alone = softmax(logits[..., [self._contradiction, self._entailment]])[..., 1].max(axis=0)
        if self._judges_alone or len(hypotheses) == 1:
            return Fit(alone, alone)
        lengths = [len(window) for window in windows]
        return Fit(np.average(softmax(logits[..., self._entailment]), axis=0, weights=lengths), alone)

    async def _logits(self, premise: list[int], hypotheses: Sequence[list[int]]) -> Array:
        """Return a row for each hypothesis."""
        lead = [*self._tokenizer.start, *premise, *self._tokenizer.between]
        second_segment = len(lead) if self._tokenizer.marks_second_text else None
        rows = [[*lead, *hypothesis, *self._tokenizer.end] for hypothesis in hypotheses]
        found: dict[int, Array] = {}
        for group in self._feed.batches(rows):
            inputs = self._feed.tensors([rows[index] for index in group], second_segment)
            [output] = await self._network.run(inputs, wanted=[0])
            found.update(zip(group, output.reshape(len(group), -1), strict=True))
        return check_numbers(np.array([found[index] for index in range(len(rows))]))


def _find(start: str, verdicts: Sequence[str], otherwise: int) -> int:
    return next((index for index, name in enumerate(verdicts) if name.lower().startswith(start)), otherwise)
