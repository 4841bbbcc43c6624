"""From tokens and their times to segments of about a sentence."""

from collections.abc import Callable, Iterator, Sequence

from tasklib.results import SpeechSegment
from tasklib.results.cues import ends_sentence

_BEFORE_SECONDS, _AFTER_SECONDS = 0.2, 0.4
"""How long a word lasts before and after the time of its token."""
_SENTENCE_GAP_SECONDS = 0.5
_PAUSE_SECONDS = 2.5
_LONG_SECONDS = 6
"""A segment of this length ends at any punctuation, and one of twice that at any word."""


class _Said:
    """A segment as it grows, with each token's place in its text and its time."""

    def __init__(self) -> None:
        self.text = ""
        self.places: list[int] = []
        self.times: list[float] = []

    def add(self, piece: str, time: float) -> None:
        self.places.append(len(self.text.lstrip()))
        self.times.append(time)
        self.text += piece

    def segment(self) -> SpeechSegment:
        start, end = self.times[0] - _BEFORE_SECONDS, self.times[-1] + _AFTER_SECONDS
        marks = zip(self.places[1:], self.times[1:], strict=True)
        pace = tuple((place / len(self.text.strip()), (time - self.times[0]) / (end - start)) for place, time in marks)
        return SpeechSegment(start, end, self.text, pace)


def segments_of(
    ids: Sequence[int], times: Sequence[float], decode: Callable[[Sequence[int]], str]
) -> list[SpeechSegment]:
    """A segment's text has its leading space, unless its language is written without. Neighbours may overlap."""
    found: list[_Said] = []
    opening = ""
    for piece, time in _pieces(ids, times, decode):
        if not any(map(str.isalnum, piece)):  # The time of punctuation is anywhere in the pause after it.
            if found and not opening and not piece.startswith(" "):
                found[-1].text += piece
            else:
                opening += piece
            continue
        piece, opening = opening + piece, ""
        if not found or _ends_before(found[-1], piece, time):
            found.append(_Said())
        found[-1].add(piece, time)
    if found:
        found[-1].text += opening
    return [said.segment() for said in found]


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


def _ends_before(said: _Said, piece: str, time: float) -> bool:
    first, last, text = said.times[0], said.times[-1], said.text
    is_ideograph = piece[0] >= "\u3000" and not "\uac00" <= piece[0] <= "\ud7af"  # Korean has spaces.
    if not piece.startswith(" ") and not is_ideograph:
        return False
    if ends_sentence(text):
        return time - last >= _SENTENCE_GAP_SECONDS or time - first >= _LONG_SECONDS
    return time - last >= _PAUSE_SECONDS or time - first >= _LONG_SECONDS * (2 if text[-1].isalnum() else 1)
