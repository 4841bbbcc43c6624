"""Question answering: where in this passage is the answer?"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tasklib.core.errors import InputError
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array
from tasklib.processing.activation import check_numbers
from tasklib.processing.network import wrong_task_error
from tasklib.processing.text.offsets import ComposedText
from tasklib.processing.text.reader import tokenizer_of
from tasklib.processing.text.tokens import Legibility, PairTokenizer, Token, TokenFeed, check_text, takes_tokens
from tasklib.processing.text.windows import overlapping_windows
from tasklib.results import Answer, AnswerResult
from tasklib.tasks.pipeline import Part, Pipeline

# These are in tokens, and are what BERT was trained with on SQuAD.
_WINDOW = 384
_LONGEST_ANSWER = 30
_PROBE = "The ferry leaves at nine."
_ANSWERED, _UNANSWERED = "When does the ferry leave?", "Who painted the church?"


class QuestionAnswerer(Pipeline[AnswerResult]):
    INPUTS = {"question": "text", "context": "text"}
    LOAD_OPTIONS = ("vocab", "lowercase")
    DEFAULTS = {"max_results": 5, "score_threshold": 0.0, "allow_none": False}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        signature = self.main.signature
        self._outputs = _start_and_end(self.recipe.output_names or [output.name for output in signature.outputs])
        shape = signature.outputs[0].shape
        if len(self._outputs) != 2 or not takes_tokens(signature) or (shape and len(shape) != 2):
            needs = "tokens as its input, and two outputs that score each as an answer's start and end"
            raise wrong_task_error(signature, needs)
        tokenizer = tokenizer_of(self.recipe)
        if not isinstance(tokenizer, PairTokenizer):
            raise wrong_task_error(signature, "a WordPiece `vocab` or a tokenizer.json")
        self._tokenizer = tokenizer
        self._legibility = Legibility(tokenizer)
        self._feed = TokenFeed(signature, self.recipe, tokenizer.padding, _WINDOW)

    async def prepare(self) -> None:
        """No file says whether a model has learnt to give no answer, as on SQuAD 2, so it is asked."""
        if "allow_none" not in self.recipe.defaults:
            has_learnt = await self._declines(_UNANSWERED) and not await self._declines(_ANSWERED)
            self.recipe |= Recipe(defaults={"allow_none": has_learnt})

    async def _declines(self, question: str) -> bool:
        asked, ids = ([token_id for token_id, _, _ in self._tokenizer.encode(text)] for text in (question, _PROBE))
        lead = [*self._tokenizer.start, *asked[: self._feed.length // 2], *self._tokenizer.between]
        _, scores, none_score = await self._best_spans(lead, ids)
        return bool(none_score > scores.max())

    async def predict(
        self, question: str, context: str, *, max_results: int | None, score_threshold: float, allow_none: bool
    ) -> AnswerResult:
        question_ids = self._question_ids(check_text(question, "question"))
        passage = ComposedText(check_text(context, "context"))
        tokens = self._tokenizer.encode(passage.text)
        if not self._legibility.can_read(tokens):
            return AnswerResult([])
        ends, scores, none_score = await self._best_spans(question_ids, [token_id for token_id, _, _ in tokens])
        if allow_none and none_score > scores.max():
            return AnswerResult([])

        answers: list[Answer] = []
        taken = np.zeros(len(tokens), bool)
        for start in np.argsort(-scores, kind="stable").tolist():
            if len(answers) == max_results or scores[start] < score_threshold:
                break
            first, last = self._whole_words(passage.text, tokens, start, int(ends[start]))
            if not taken[first : last + 1].any():
                taken[first : last + 1] = True
                begin, end = passage.original_span(tokens[first][1], tokens[last][2])
                if text := context[begin:end].strip():  # A token can hold the space before its word, or be one.
                    begin = context.index(text, begin)
                    answers.append(Answer(text, begin, begin + len(text), float(scores[start])))
        return AnswerResult(answers)

    def _question_ids(self, question: str) -> list[int]:
        """The ids that every window starts with."""
        tokens = self._tokenizer.encode(ComposedText(question).text)
        if not self._legibility.can_read(tokens):
            raise InputError("The question is empty, or has no word that the model knows.")
        ids, limit = [token_id for token_id, _, _ in tokens], self._feed.length // 2
        if len(ids) > limit:
            raise InputError(
                f"The question has {len(ids)} tokens, and the limit is {limit}. It goes first, then the passage."
            )
        return [*self._tokenizer.start, *ids, *self._tokenizer.between]

    async def _best_spans(self, question_ids: list[int], ids: list[int]) -> tuple[Array, Array, float]:
        """For each token of the passage: the last token of the best answer that starts there, and its probability.

        After those comes the probability that there is no answer.
        """
        start_logits, end_logits, span_logits = np.empty((3, len(ids)))
        ends = np.arange(len(ids))
        no_answer = np.full(2, np.inf)  # The logits of the first token, which stands for "none here".
        closing = self._tokenizer.end
        second_segment = len(question_ids) if self._tokenizer.marks_second_text else None
        for window, owned in overlapping_windows(len(ids), room=self._feed.length - len(question_ids) - len(closing)):
            row = [*question_ids, *ids[window], *closing]
            outputs = await self.main.run(self._feed.tensors([row], second_segment), wanted=self._outputs)
            logits = np.array([output.ravel() for output in outputs])
            no_answer = np.minimum(no_answer, logits[:, 0])

            # An answer starts at a token that this window owns, and may end anywhere up to the window's end.
            first_owned = len(question_ids) + owned.start - window.start
            starting, ending = check_numbers(logits[:, first_owned : len(row) - len(closing)])
            count = owned.stop - owned.start
            padded = np.append(ending, [-np.inf] * _LONGEST_ANSWER)
            reachable = sliding_window_view(padded, _LONGEST_ANSWER)[:count]
            start_logits[owned] = starting[:count]
            end_logits[owned] = ending[:count]
            ends[owned] += reachable.argmax(axis=1)
            span_logits[owned] = starting[:count] + reachable.max(axis=1)

        # One softmax over the whole passage, so that a window with no answer in it cannot look sure of one.
        start_total = np.logaddexp.reduce(start_logits, initial=no_answer[0])
        end_total = np.logaddexp.reduce(end_logits, initial=no_answer[1])
        total = start_total + end_total
        return ends, np.minimum(np.exp(span_logits - total), 1), float(np.exp(no_answer.sum() - total))

    def _whole_words(self, text: str, tokens: Sequence[Token], first: int, last: int) -> tuple[int, int]:
        continues_word = self._tokenizer.continues_word
        while first > 0 and continues_word(text, tokens[first - 1], tokens[first]):
            first -= 1
        while last + 1 < len(tokens) and continues_word(text, tokens[last], tokens[last + 1]):
            last += 1
        return first, last


def _start_and_end(names: Sequence[str]) -> list[int]:
    """The indices of those two outputs. Where their names do not tell, the start comes first."""
    named = [index for edge in ("start", "end") for index, name in enumerate(names) if edge in name.lower()]
    return named if len(named) == 2 else list(range(len(names)))


PIPELINE = QuestionAnswerer
