"""Where a sound is loud or quiet. That may choose where to cut it, but never whether anything is said."""

import numpy as np

from tasklib.core.tensors import Array

FRAMES_PER_SECOND = 50
OVER_NOISE = 2
"""How much louder than the background a frame must be to stand out."""
AUDIBLE = 1e-4
"""80 dB under full scale."""
_PAUSE_SECONDS = 0.3
"""The stretch over which a cut looks for quiet. It is longer than the stop inside a word."""
_SPEECH_BAND = np.repeat(np.array([-0.125, 0.25, -0.125], np.float32), 5)
"""At 16 kHz this filter passes 700 to 2,000 Hz, and takes 40 dB off mains hum."""


def levels(samples: Array, rate: int) -> Array:
    """Return the loudness of each whole frame."""
    frame = rate // FRAMES_PER_SECOND
    if len(samples) < frame:
        return samples[:0]
    filtered = np.convolve(samples[: len(samples) // frame * frame], _SPEECH_BAND)[: 1 - len(_SPEECH_BAND)]
    # A frame's first values depend on the frame before, which a stream no longer has.
    return np.asarray(filtered.reshape(-1, frame)[:, len(_SPEECH_BAND) :].std(axis=1))


def quietest(samples: Array, first: int, last: int, rate: int) -> int:
    """Return the middle of the quietest stretch between two places."""
    frame, width = rate // FRAMES_PER_SECOND, round(_PAUSE_SECONDS * FRAMES_PER_SECOND)
    found = levels(samples[first:last], rate)
    if len(found) < width:
        return (first + last) // 2
    sums = np.convolve(found, np.ones(width), "valid")
    latest = len(sums) - 1 - int(sums[::-1].argmin())
    return first + (latest + width // 2) * frame


def loud_times(samples: Array, rate: int) -> Array:
    """Return the times, in seconds, of the frames that stand out from the background."""
    found = levels(samples, rate)
    if not len(found):
        return found
    noise = np.sort(found)[len(found) // 10]
    return (np.flatnonzero(found > max(AUDIBLE, OVER_NOISE * noise)) + 0.5) / FRAMES_PER_SECOND
