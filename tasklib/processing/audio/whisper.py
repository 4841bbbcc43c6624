"""Choosing Whisper's tokens: greedily, with a time before and after each phrase, and never for long."""

from dataclasses import dataclass, field

import numpy as np

from tasklib.processing.activation import softmax
from tasklib.processing.audio.decoder import Decoding
from tasklib.recipe import SpeechTokens
from tasklib.tensors import Array

_TICK_SECONDS = 0.02
_MOST_TOKENS = 224
"""It was trained on no more for one window."""
_TOKENS_PER_SECOND = 20
"""Nobody speaks faster, in any script."""
_SLACK_SECONDS = 1
_LOOP_REPEATS = 5
_LOOP_TOKENS = 24
_NO_SPEECH = 0.25
"""The tiny model gives that token under 0.1 for speech in noise, and over 0.3 for barking, crowing and beeps."""
_FEW_TOKENS = 6


@dataclass
class Phrase:
    start: float
    end: float | None = None
    """It has none if it was broken off."""
    ids: list[int] = field(default_factory=list)


async def read_window(
    decoding: Decoding, tokens: SpeechTokens, seconds: float, language: str | None
) -> tuple[list[Phrase], str | None]:
    """Return what is said in a window that the encoder has heard, and its language. With none, that is detected."""
    logits = await decoding.step(tokens.start)
    seems_silent = softmax(logits)[tokens.no_timestamps - 1] > _NO_SPEECH
    if tokens.languages and tokens.transcribe:
        language = language or max(tokens.languages, key=lambda code: logits[tokens.languages[code]])
        await decoding.step(tokens.languages[language])
        logits = await decoding.step(tokens.transcribe)

    transcript, confidences = _Transcript(tokens, seconds), []
    for _ in range(min(_MOST_TOKENS, round((seconds + _SLACK_SECONDS) * _TOKENS_PER_SECOND))):
        token = transcript.choose(logits)
        if seems_silent and token < tokens.end:
            confidences.append(float(np.log(softmax(logits)[token])))
        if token == tokens.end or not transcript.add(token):
            break
        logits = await decoding.step(token)
    phrases = [phrase for phrase in transcript.phrases if phrase.ids]
    return [] if confidences and _is_made_up(phrases, confidences) else phrases, language


def _is_made_up(phrases: list[Phrase], log_probabilities: list[float]) -> bool:
    """Judge the words of a window that seemed to hold none. Whole sentences get the benefit of more doubt."""
    is_short = sum(len(phrase.ids) for phrase in phrases) <= _FEW_TOKENS
    return bool(np.mean(log_probabilities) < (-0.5 if is_short else -1))


class _Transcript:
    """The ids run from words, through `end` and the other special tokens, to a timestamp for each tick."""

    def __init__(self, tokens: SpeechTokens, seconds: float) -> None:
        self.phrases: list[Phrase] = []
        self._tokens, self._seconds = tokens, seconds
        self._first_time = tokens.no_timestamps + 1
        self._suppressed = np.array([token for token in tokens.suppressed if token < tokens.end], int)
        self._earliest = 0
        """The first tick that may follow."""

    def choose(self, logits: Array) -> int:
        end, first = self._tokens.end, self._first_time + self._earliest
        times = logits[first:]
        if not len(times):
            return end
        time, any_time = first + int(times.argmax()), np.logaddexp.reduce(times)
        if not self.phrases:
            return time
        if self.phrases[-1].end is not None:
            return time if any_time > logits[end] else end
        words = logits[: end + 1].copy()
        words[self._suppressed] = -np.inf
        word = int(words.argmax())
        # The chance that a phrase ends is spread over many ticks, so their sum is what competes with a word.
        return time if self.phrases[-1].ids and any_time > words[word] else word

    def add(self, token: int) -> bool:
        """Return whether it is worth going on."""
        if token < self._first_time:
            return _add_unless_looping(self.phrases[-1].ids, token)
        tick = token - self._first_time
        if self.phrases and self.phrases[-1].end is None:
            self.phrases[-1].end, self._earliest = tick * _TICK_SECONDS, tick
        else:
            self.phrases.append(Phrase(tick * _TICK_SECONDS))
            self._earliest = tick + 1
        return tick * _TICK_SECONDS < self._seconds  # What follows is padding.


def _add_unless_looping(ids: list[int], token: int) -> bool:
    """If the ids end in the same few over and over, one round of them is kept."""
    ids.append(token)
    for period in range(1, len(ids) // _LOOP_REPEATS + 1):
        span = max(_LOOP_REPEATS, -(-_LOOP_TOKENS // period)) * period
        if span <= len(ids) and ids[-span:-period] == ids[period - span :]:
            del ids[period - span :]
            return False
    return True
