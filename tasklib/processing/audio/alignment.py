"""Finding when each of Whisper's tokens is said."""

import numpy as np

from tasklib.core.recipe import SpeechTokens
from tasklib.core.tensors import Array
from tasklib.processing.activation import softmax
from tasklib.processing.audio.decoder import Decoding
from tasklib.processing.audio.loudness import loud_times
from tasklib.processing.audio.mel import RATE
from tasklib.processing.audio.whisper import Reading

_TICKS_PER_SECOND = 50
_SMOOTHING = np.hanning(15)
"""Attention is spread over a word, and has a sharp peak where the pause after it ends. This lets the word win."""


async def token_times(decoding: Decoding, tokens: SpeechTokens, reading: Reading, samples: Array) -> list[float]:
    """Return a time in seconds for each id, in order."""
    ticks = max(1, len(samples) * _TICKS_PER_SECOND // RATE)
    if reading.attention:
        rows = [np.convolve(row, _SMOOTHING, "same")[:ticks] for row in reading.attention[: len(reading.ids)]]
        return [tick / _TICKS_PER_SECOND for tick in likeliest_path(np.log(np.array(rows) + 1e-9))]
    loud, times = loud_times(samples, RATE), list[float]()
    for start, end, count in await _phrases(decoding, tokens, reading, ticks):
        inside = loud[(start <= loud) & (loud <= end)]
        moments = inside if len(inside) >= count else np.linspace(start, end, count)
        times += moments[np.arange(count) * len(moments) // count].tolist()
    return times


def likeliest_path(scores: Array) -> list[int]:
    """Choose a column in each row, never left of the one above, so that the scores add up to the most."""
    totals = scores.copy()
    for row in range(1, len(totals)):
        totals[row] += np.maximum.accumulate(totals[row - 1])
    path = [totals.shape[1] - 1]
    for total in totals[::-1]:
        path.append(int(total[: path[-1] + 1].argmax()))
    return path[:0:-1]


async def _phrases(
    decoding: Decoding, tokens: SpeechTokens, reading: Reading, ticks: int
) -> list[tuple[float, float, int]]:
    """Give the decoder its own words again, and let it put timestamps between them.

    This is for a decoder that does not tell its attention. It returns each phrase's start, end and number of ids.
    """
    first_time, tick = tokens.no_timestamps + 1, 0
    decoding.rewind()
    logits = (await decoding.steps(reading.prompt))[-1]

    async def timestamp() -> float:
        nonlocal logits, tick
        tick += int(logits[first_time + tick : first_time + ticks + 1].argmax())
        logits = await decoding.step(first_time + tick)
        return tick / _TICKS_PER_SECOND

    phrases, start, count = [], await timestamp(), 0
    for token in reading.ids:
        probabilities = softmax(logits)
        # The chance that a phrase ends is spread over many ticks, so their sum is what competes with a word.
        if count and probabilities[first_time:].sum() > probabilities[:first_time].max():
            phrases.append((start, await timestamp(), count))
            start, count = await timestamp(), 0
        logits = await decoding.step(token)
        count += 1
    return [*phrases, (start, await timestamp(), count)]
