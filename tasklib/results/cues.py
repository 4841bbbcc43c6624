"""Cutting timed text into cues that can be read: at most two short lines, for long enough to be seen."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

LINE = 42
"""Characters, as the usual guides for broadcasting have it."""
_BRIEF, _LEAST = 200, 1000
"""In milliseconds. A segment that is briefer than the first is stretched towards the second, or joins the next."""

_IDEOGRAPHS = "\u3000-\u9fff\uf900-\ufaff\uff00-\uffef"
_SENTENCE_ENDS, _CLAUSE_ENDS = ".?!\u2026\u3002\uff1f\uff01\u061f\u0964", ",;:\u2014\u3001\uff0c\uff1b\uff1a\u060c"
_CLOSERS = "\"')\u2019\u201d\u00bb\u300d\u300f\uff09"
_ACCENTS = "\u0300-\u036f\u0e31\u0e34-\u0e3a\u0e47-\u0e4e"
_ENDINGS = _SENTENCE_ENDS + _CLAUSE_ENDS + _CLOSERS
# A word has its leading space. Chinese and Japanese break at any character, and other words only if they fill a line.
_WORD = re.compile(rf" ?(?:[{_IDEOGRAPHS}][{_ENDINGS}]{{0,3}}|[^ {_IDEOGRAPHS}]{{1,{LINE}}}(?![{_ACCENTS}])|[^ ])")
_ABBREVIATION = re.compile(r"\b(Mr|Mrs|Ms|Dr|St|[A-Z])\.$")

Pace = tuple[tuple[float, float], ...]
"""For places in a segment, the share of its text and the share of its time that have gone by."""


class Timed(NamedTuple):
    """In milliseconds."""

    start: int
    end: int
    text: str
    pace: Pace = ()


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(tuple(_SENTENCE_ENDS)) and not _ABBREVIATION.search(text)


def cues(segments: Iterable[Timed]) -> Iterator[Timed]:
    """Each segment's text is one line, with single spaces. No cue is empty, of zero length, or overlaps another."""
    reached = 0
    for start, end, text, pace in _long_enough([segment for segment in segments if segment.text]):
        parts = list(_parts(_WORD.findall(text)))
        shares = [count / len(text) for count in accumulate((len("".join(part)) for part in parts), initial=0)]
        of_text, of_time = np.array([(0, 0), *pace, (1, 1)]).T
        times = np.interp(shares, of_text, of_time) * (end - start) + start
        for part, (first, last) in zip(parts, pairwise(times.round().astype(int).tolist()), strict=True):
            first = max(first, reached)
            reached = max(last, first + 1)
            yield Timed(first, reached, _in_lines(part))


def _long_enough(segments: list[Timed]) -> Iterator[Timed]:
    waiting = None
    for segment, following in zip(segments, [*segments[1:], None], strict=False):
        if waiting:
            segment, waiting = Timed(waiting.start, segment.end, f"{waiting.text} {segment.text}"), None
        limit = following.start if following else math.inf
        end = segment.end if segment.end - segment.start >= _BRIEF else segment.start + _LEAST
        if limit - segment.start >= _BRIEF:
            yield segment._replace(end=int(min(end, limit)))
        else:
            waiting = segment


def _parts(words: list[str]) -> Iterator[list[str]]:
    """Yield the words of each cue. What does not fit in one ends at a sentence, or a clause, or in even parts."""
    while words:
        count = _on_a_line(words)
        count += _on_a_line(words[count:])
        if count < len(words):
            length = _length(words)
            even = length / math.ceil(length / (2 * LINE))
            count = min(range(1, count + 1), key=lambda it: _badness(words[:it], even))
        yield words[:count]
        words = words[count:]


def _in_lines(words: list[str]) -> str:
    if _length(words) <= LINE:
        return "".join(words).strip()
    fitting = [count for count in range(1, _on_a_line(words) + 1) if _length(words[count:]) <= LINE]
    count = min(fitting, key=lambda it: _badness(words[:it], _length(words) / 2))
    return "\n".join("".join(line).strip() for line in (words[:count], words[count:]))


def _badness(words: Sequence[str], ideal: float) -> tuple[int, float]:
    """Rank a break after these words. A comma is no reason to leave a few words by themselves."""
    ends_clause = words[-1].rstrip(_CLOSERS).endswith(tuple(_CLAUSE_ENDS)) and _length(words) >= ideal / 2
    return 0 if ends_sentence(words[-1]) else 1 if ends_clause else 2, abs(_length(words) - ideal)


def _on_a_line(words: Sequence[str]) -> int:
    """Count the first words that fit."""
    return sum(_length(words[:count]) <= LINE for count in range(1, min(len(words), LINE) + 1))


def _length(words: Sequence[str]) -> int:
    return len("".join(words).strip())
