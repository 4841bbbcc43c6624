"""From tokens and their times to segments of about a sentence."""

import re
from collections.abc import Callable, Iterator, Sequence

from tasklib.results import SpeechSegment

_BEFORE_SECONDS, _AFTER_SECONDS = 0.2, 0.4
"""How long a word lasts before and after the time of its token."""
_SENTENCE_ENDS = tuple(".?!\u3002\uff1f\uff01\u061f\u0964")
_SENTENCE_GAP_SECONDS = 0.5
_ABBREVIATION = re.compile(r"\b(Mr|Mrs|Ms|Dr|St|[A-Z])\.$")
_PAUSE_SECONDS = 2.5
_LONG_SECONDS = 6
"""A segment of this length ends at any punctuation, and one of twice that at any word."""


def segments_of(
    ids: Sequence[int], times: Sequence[float], decode: Callable[[Sequence[int]], str]
) -> list[SpeechSegment]:
    """A segment's text has its leading space, unless its language is written without. Neighbours may overlap."""
    found: list[tuple[float, float, str]] = []
    opening = ""
    for piece, time in _pieces(ids, times, decode):
        if not any(map(str.isalnum, piece)):  # The time of punctuation is anywhere in the pause after it.
            if found and not opening and not piece.startswith(" "):
                found[-1] = (*found[-1][:2], found[-1][2] + piece)
            else:
                opening += piece
            continue
        piece, opening = opening + piece, ""
        if found and not _ends_before(*found[-1], piece, time):
            found[-1] = (found[-1][0], time, found[-1][2] + piece)
        else:
            found.append((time, time, piece))
    if found:
        found[-1] = (*found[-1][:2], found[-1][2] + opening)
    return [SpeechSegment(first - _BEFORE_SECONDS, last + _AFTER_SECONDS, text) for first, last, text in found]


def _pieces(
    ids: Sequence[int], times: Sequence[float], decode: Callable[[Sequence[int]], str]
) -> Iterator[tuple[str, float]]:
    """Yield each token's text and time. Tokens that share a character count as one."""
    start = 0
    for end in range(1, len(ids) + 1):
        text = decode(ids[start:end])
        if not text.endswith("\ufffd") or end == len(ids):
            yield text, times[start]
            start = end


def _ends_before(first: float, last: float, text: str, piece: str, time: float) -> bool:
    is_ideograph = piece[0] >= "\u3000" and not "\uac00" <= piece[0] <= "\ud7af"  # Korean has spaces.
    if not piece.startswith(" ") and not is_ideograph:
        return False
    if text.endswith(_SENTENCE_ENDS) and not _ABBREVIATION.search(text):
        return time - last >= _SENTENCE_GAP_SECONDS or time - first >= _LONG_SECONDS
    return time - last >= _PAUSE_SECONDS or time - first >= _LONG_SECONDS * (2 if text[-1].isalnum() else 1)
