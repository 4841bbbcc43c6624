"""The results of tasks that take a sound."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tasklib.results import subtitles
from tasklib.results.base import Result, flat
from tasklib.results.classes import Category
from tasklib.results.cues import Pace
from tasklib.results.marks import unlisted
from tasklib.results.notebook import Row


@dataclass(frozen=True)
class AudioSegment:
    """A stretch of audio, in seconds, and its classes."""

    start: float
    end: float
    classes: list[Category]


@dataclass(frozen=True)
class AudioClassificationResult(Result):
    """The classes of some audio, best first."""

    classes: list[Category]
    """Each score is the mean over the whole recording."""
    segments: list[AudioSegment] = field(repr=False)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each class of each segment."""
        return [flat(segment) | flat(found) for segment in self.segments for found in segment.classes]

    def _rows(self) -> Iterator[Row]:
        return (Row(found.score, found.class_name) for found in self.classes)


@dataclass(frozen=True)
class SpeechSegment:
    """A stretch of audio, in seconds, and what is said in it."""

    start: float
    end: float
    text: str
    pace: Pace = unlisted(())


@dataclass(frozen=True)
class SpeechResult(Result):
    """What is said."""

    text: str
    segments: list[SpeechSegment] = field(repr=False)
    language: str | None = None
    """Its code, unless that was left open and nothing is said."""

    def to_rows(self) -> list[dict[str, Any]]:
        return list(map(flat, self.segments))

    def to_srt(self) -> str:
        """Return SubRip subtitles, with at most two lines of 42 characters in a cue."""
        return subtitles.srt((it.start, it.end, it.text, it.pace) for it in self.segments)

    def to_vtt(self) -> str:
        """Return the same cues as WebVTT."""
        return subtitles.vtt((it.start, it.end, it.text, it.pace) for it in self.segments)

    def _rows(self) -> Iterator[Row]:
        return (Row(None, segment.text) for segment in self.segments)
