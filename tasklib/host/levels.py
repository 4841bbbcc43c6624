"""Bringing 16-bit numbers, which do not say how many of their bits are used, to 0..255."""

import numpy as np

from tasklib.core.tensors import Array

_DEPTHS = (8, 10, 12, 14, 16)
"""Those of cameras, scanners and medical images."""


def in_eight_bits(levels: Array) -> Array:
    """Take the smallest usual bit depth that holds the brightest level."""
    needed = int(levels.max()).bit_length()
    depth = next(depth for depth in _DEPTHS if depth >= needed)
    return (levels >> depth - 8).astype(np.uint8)
