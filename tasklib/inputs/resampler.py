"""Changing the rate of a sound that comes in chunks."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tasklib.core.tensors import Array

_ZERO_CROSSINGS = 24
"""How far the filter reaches to each side."""
_PASSED = 0.97
"""The share of the lower rate's band that the filter keeps."""
_MOST_PHASES = 1024
_BLOCK = 4096
"""How many samples are made at once. Each needs a copy of its neighbours."""


class Resampler:
    """A windowed sinc filter. How the sound is cut into chunks does not change what comes out."""

    def __init__(self, source_rate: int, target_rate: int) -> None:
        self.source_rate = source_rate
        self._target_rate = target_rate
        cutoff = _PASSED * min(1, target_rate / source_rate)
        self._reach = math.ceil(_ZERO_CROSSINGS / cutoff)
        # A new sample falls between two old ones at one of a few places, and each of those has its own weights.
        phases = min(target_rate // math.gcd(source_rate, target_rate), _MOST_PHASES)
        distances = np.arange(1 - self._reach, self._reach + 1) - np.arange(phases)[:, np.newaxis] / phases
        weights = np.sinc(cutoff * distances) * np.cos(np.pi / 2 * distances / self._reach) ** 2
        self._weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        self._pending = np.zeros(self._reach - 1, np.float32)
        self._dropped = 0
        self._made = 0

    def add(self, samples: Array) -> Array:
        """Return the new samples whose neighbours have all come."""
        if self.source_rate == self._target_rate:
            return samples
        self._pending = np.concatenate([self._pending, samples])
        starts_end = self._dropped + len(self._pending) - 2 * self._reach + 1
        end = max(self._made, -(-starts_end * self._target_rate // self.source_rate))
        made = np.empty(end - self._made, np.float32)
        for first in range(0, len(made), _BLOCK):
            block = made[first : first + _BLOCK]
            block[:] = self._filtered(self._made + first + np.arange(len(block), dtype=np.int64))
        self._made = end
        used = end * self.source_rate // self._target_rate - self._dropped
        self._pending, self._dropped = self._pending[used:], self._dropped + used
        return made

    def finish(self) -> Array:
        """Return the last samples, as if silence followed."""
        return self.add(np.zeros(0 if self.source_rate == self._target_rate else self._reach, np.float32))

    def _filtered(self, places: Array) -> Array:
        starts, remainders = np.divmod(places * self.source_rate, self._target_rate)
        neighbours = sliding_window_view(self._pending, 2 * self._reach)[starts - self._dropped]
        weights = self._weights[remainders * len(self._weights) // self._target_rate]
        return np.asarray((neighbours * weights).sum(axis=1))
