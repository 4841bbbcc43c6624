"""Rounding weights to int8.

A Transformer has a few channels that are far larger than the rest, and one scale for a row would round the rest
coarsely. So a linear layer's weights and its input are both turned by a Hadamard matrix, which spreads each channel
over its block and leaves their product as it was (Ashkboos et al., 2024, QuaRot).
"""

import math

import numpy as np

from tasklib.core.tensors import Array

_BLOCK = 32
"""Larger blocks take more time than they gain in accuracy."""


def in_int8(rows: Array) -> tuple[Array, Array]:
    """Return the rows in whole numbers from -127 to 127, and the scale of each."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)) / np.float32(127), np.float32(1e-20))
    scaled = rows * (1 / scales)[:, np.newaxis]
    return np.rint(scaled, out=scaled).astype(np.int8), scales


def rotated(rows: Array) -> Array:
    """Multiply each block of each row by the Hadamard matrix. Pyodide's numpy has no BLAS, so this takes sums."""
    size = math.gcd(rows.shape[1], _BLOCK)
    channels, spare = rows.reshape(-1, size).T.copy(), np.empty((size, rows.size // size), rows.dtype)
    for _ in range(size.bit_length() - 1):
        np.add(channels[::2], channels[1::2], out=spare[: size // 2])
        np.subtract(channels[::2], channels[1::2], out=spare[size // 2 :])
        channels, spare = spare, channels
    return channels.T.reshape(rows.shape)


def input_rotation(width: int) -> Array:
    """The matrix for each block of an input, whose weights are `rotated`."""
    size = math.gcd(width, _BLOCK)
    return rotated(np.eye(size, dtype=np.float32) / size)
