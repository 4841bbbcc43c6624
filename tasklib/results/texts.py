"""The results of tasks that take a text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from tasklib.results.base import Result
from tasklib.results.marks import Offset, TypeScript
from tasklib.results.notebook import Row


@dataclass(frozen=True)
class Sentiment:
    result: bool | None
    """Whether the label applies, or nothing when neither side passes the threshold."""
    probabilities: Annotated[list[float] | None, TypeScript("[no: number, yes: number] | null")]
    """The probability of no, and then that of yes. A text with no word that the model knows has none."""


def _yes(sentiment: Sentiment) -> float | None:
    return sentiment.probabilities[1] if sentiment.probabilities else None


@dataclass(frozen=True)
class SentimentResult(Result):
    """A verdict on each label that the model knows."""

    sentiment_labels: dict[str, Sentiment]

    def to_rows(self) -> list[dict[str, Any]]:
        verdicts = self.sentiment_labels.items()
        return [{"label": label, "result": it.result, "score": _yes(it)} for label, it in verdicts]

    def _rows(self) -> Iterator[Row]:
        words = {True: "yes", False: "no", None: "unsure"}
        for label, sentiment in self.sentiment_labels.items():
            yield Row(_yes(sentiment), f"{label}: {words[sentiment.result]}")


@dataclass(frozen=True)
class Answer:
    """The slice of the passage from its start index to its end index is its text."""

    text: str
    start_index: Annotated[int, Offset("context")]
    end_index: Annotated[int, Offset("context")]
    score: float


@dataclass(frozen=True)
class AnswerResult(Result):
    """Parts of the passage that do not overlap, best first."""

    answers: list[Answer]

    def _rows(self) -> Iterator[Row]:
        return (Row(answer.score, answer.text) for answer in self.answers)


@dataclass(frozen=True)
class Entity:
    """The slice of the text from its start index to its end index is its own text."""

    class_name: str
    text: str
    start_index: Annotated[int, Offset("text")]
    end_index: Annotated[int, Offset("text")]
    score: float


@dataclass(frozen=True)
class EntityResult(Result):
    """The names in a text, in their order there."""

    entities: list[Entity]

    def _rows(self) -> Iterator[Row]:
        return (Row(entity.score, f"{entity.class_name}: {entity.text}") for entity in self.entities)
