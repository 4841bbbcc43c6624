"""Writing timed text as SubRip and WebVTT."""

import re
from collections.abc import Iterable, Iterator

from tasklib.results.cues import Pace, Timed, cues

Segment = tuple[float, float, str, Pace]
"""Its start and end are in seconds."""


def srt(segments: Iterable[Segment]) -> str:
    """SubRip has no escapes, so an arrow in the text is shortened."""
    return "".join(
        f"{number}\n{_clock(cue.start, ',')} --> {_clock(cue.end, ',')}\n{re.sub('-+>', '->', cue.text)}\n\n"
        for number, cue in enumerate(_cues(segments), 1)
    )


def vtt(segments: Iterable[Segment]) -> str:
    escapes = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
    return "WEBVTT\n\n" + "".join(
        f"{_clock(cue.start, '.')} --> {_clock(cue.end, '.')}\n{cue.text.translate(escapes)}\n\n"
        for cue in _cues(segments)
    )


def _cues(segments: Iterable[Segment]) -> Iterator[Timed]:
    return cues(
        Timed(round(1000 * start), round(1000 * end), _one_line(text), pace) for start, end, text, pace in segments
    )


def _one_line(text: str) -> str:
    """Control characters would steer a terminal that shows the file."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))


def _clock(time: int, separator: str) -> str:
    minutes, milliseconds = divmod(time, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{separator}{milliseconds % 1000:03}"
