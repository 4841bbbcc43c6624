"""The log-mel spectrogram that Whisper takes."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tasklib.core.tensors import Array

RATE = 16_000
WINDOW = 30 * RATE
"""How many samples the encoder hears at once."""
HOP = 160
_ROOT = 20
FRAME = _ROOT * _ROOT
_BINS = FRAME // 2 + 1
_LEAST_POWER = 1e-10
_RANGE = 8
"""In powers of ten, how far under its peak the spectrogram is cut off."""


def log_mel(samples: Array, bands: int) -> Array:
    """Return bands x 3000 values for at most 30 seconds, which are filled up with silence."""
    padded = np.pad(np.pad(samples, (0, WINDOW - len(samples))), FRAME // 2, "reflect")
    heard = min(WINDOW // HOP, (len(samples) + FRAME // 2) // HOP + 1)  # The later frames hold only zeros.
    power = _power(sliding_window_view(padded, FRAME)[::HOP][:heard])
    energy = np.zeros((bands, WINDOW // HOP), np.float32)
    for band, (first, weights) in enumerate(_filters(bands)):
        energy[band, :heard] = weights @ power[first : first + len(weights)]
    logarithm = np.log10(np.maximum(energy, _LEAST_POWER))
    return np.asarray((np.maximum(logarithm, logarithm.max() - _RANGE) + 4) / 4)


def _power(frames: Array) -> Array:
    """Return bins x frames. The script tag's numpy has no FFT, so this is one split of Cooley and Tukey: 20 x 20."""
    window, coarse, fine = _transforms()
    interleaved = (frames * window).reshape(-1, _ROOT, _ROOT).transpose(0, 2, 1)
    partial = (np.ascontiguousarray(interleaved) @ coarse).view(np.complex64)  # frame, offset, bin modulo 20
    spectrum = np.ascontiguousarray(partial.transpose(2, 0, 1)) @ fine  # bin modulo 20, frame, bin over 20
    power = spectrum.real**2 + spectrum.imag**2
    return np.asarray(power.transpose(2, 0, 1).reshape(-1, len(frames))[:_BINS])


@cache
def _transforms() -> tuple[Array, Array, Array]:
    window = np.sin(np.pi * np.arange(FRAME) / FRAME) ** 2
    steps = np.arange(_ROOT)
    coarse = np.exp(-2j * np.pi * np.outer(steps, steps) / _ROOT)
    bins = steps[:, np.newaxis, np.newaxis] + _ROOT * steps[: _ROOT // 2 + 1]
    fine = np.exp(-2j * np.pi * steps[:, np.newaxis] * bins / FRAME)
    return window.astype(np.float32), coarse.astype(np.complex64).view(np.float32), fine.astype(np.complex64)


@cache
def _filters(bands: int) -> list[tuple[int, Array]]:
    """Return each band's first bin and weights: triangles of equal area on Slaney's scale."""
    linear_step, knee, log_step = 200 / 3, 15, np.log(6.4) / 27
    mels = np.linspace(0, knee + np.log(RATE / 2 / 1000) / log_step, bands + 2)
    edges = np.where(mels < knee, mels * linear_step, 1000 * np.exp((mels - knee) * log_step))
    hertz = np.linspace(0, RATE / 2, _BINS)
    filters = []
    for low, middle, high in sliding_window_view(edges, 3):
        weights = np.interp(hertz, [low, middle, high], [0, 2 / (high - low), 0])
        first, last = np.searchsorted(hertz, [low, high])
        filters.append((int(first), weights[first : last + 1].astype(np.float32)))
    return filters
