"""What holds for samples from any source: which rates are usable, and how channels become one."""

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.tensors import Array

_RATES = range(3000, 768_001)
_CANCELLED = 0.25
"""If the sum of the channels keeps less than this share of their energy, some are in opposite phase."""


def check_rate(rate: object) -> None:
    if rate not in _RATES:
        raise InputError(f"The sound's rate must be a whole number from 3000 to 768000 Hz, not {rate!r}.")


def mono(channels: Array) -> Array:
    """Average channels x samples of float32. sounds.js does the same.

    A wrongly wired microphone inverts a channel. Each ear hears it all the same, but a plain mean would be silent.
    """
    if len(channels) == 1:
        return np.asarray(channels[0])
    with np.errstate(all="ignore"):  # The caller refuses samples that are not numbers.
        products = channels @ channels.T
        signs = np.ones(len(channels), np.float32)
        if products.sum() < _CANCELLED * products.trace():
            signs[products[products.diagonal().argmax()] < 0] = -1
        return np.asarray(signs * signs[0] / len(channels) @ channels)
