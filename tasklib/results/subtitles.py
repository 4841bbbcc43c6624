"""Writing timed text as SubRip and WebVTT."""

import re
from collections.abc import Iterable

Cue = tuple[float, float, str]


def srt(cues: Iterable[Cue]) -> str:
    """SubRip has no escapes, so an arrow in the text is shortened."""
    return "".join(
        f"{number}\n{_clock(start, ',')} --> {_clock(end, ',')}\n{re.sub('-+>', '->', _one_line(text))}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )


def vtt(cues: Iterable[Cue]) -> str:
    escapes = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
    return "WEBVTT\n\n" + "".join(
        f"{_clock(start, '.')} --> {_clock(end, '.')}\n{_one_line(text).translate(escapes)}\n\n"
        for start, end, text in cues
    )


def _one_line(text: str) -> str:
    """Control characters would steer a terminal that shows the file."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))


def _clock(seconds: float, separator: str) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{separator}{milliseconds % 1000:03}"
