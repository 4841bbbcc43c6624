"""Scaling in numpy, against Pillow's own bilinear transform."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tasklib.host.interpolation import interpolated
from tests.support.seeded import seeded

SIZES = st.tuples(st.integers(1, 60), st.integers(1, 60))


@seeded
@given(SIZES, SIZES, st.floats(0, 0.45), st.floats(0, 0.45), st.booleans())
def test_it_agrees_with_pillow_on_noise(old, new, across, down, is_mirrored):
    width, height = old
    pixels = np.random.default_rng(old).integers(0, 256, (height, width, 3), np.uint8)[:, :: -1 if is_mirrored else 1]
    left, top = width * across, height * down
    extent = (left, top, width - left, height - top)
    expected = Image.fromarray(pixels).transform(new, Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR)
    found = interpolated(pixels, (left, top, width - 2 * left, height - 2 * top), new)
    assert np.abs(found - np.asarray(expected, int)).max() <= 1
