"""A mask that was found in a turned crop, back in its picture."""

import tracemalloc

import numpy as np
import pytest
from scipy import ndimage, special

from tasklib.processing.vision import crop_masks
from tasklib.processing.vision.crop_masks import covered_by
from tasklib.processing.vision.crops import Crop
from tasklib.processing.vision.landmarks import Subject

WIDTH, HEIGHT, CELLS = 157, 119, 32


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("pixels_at_once", [1, 1000, WIDTH * HEIGHT])
def test_it_covers_what_scipy_finds_in_the_whole_picture(seed, pixels_at_once, monkeypatch):
    """Some crops lie partly or wholly outside the picture. The discs have specks, and may pass the crop's edge."""
    monkeypatch.setattr(crop_masks, "_PIXELS_AT_ONCE", pixels_at_once)
    random = np.random.default_rng(seed)
    crop = Crop(*random.uniform([-40, -40, 20, -np.pi], [WIDTH + 40, HEIGHT + 40, 500, np.pi]))
    row, column, radius = random.uniform([0, 0, 1], [CELLS, CELLS, CELLS / 2])
    rows, columns = np.indices((CELLS, CELLS))
    logits = 3 * (radius - np.hypot(rows - row, columns - column))
    logits[random.random(logits.shape) < 0.02] *= -1
    if seed % 2:  # The outline then runs close to the cells that are outside.
        logits = np.maximum(logits, -0.05)

    y, x = np.indices((HEIGHT, WIDTH))
    places = (x - crop.x + 1j * (y - crop.y)) * np.exp(-1j * crop.angle) * CELLS / crop.side + CELLS / 2 * (1 + 1j)
    shares = ndimage.map_coordinates(np.pad(special.expit(logits[1:-1, 1:-1]), 1), [places.imag, places.real], order=1)

    covered = covered_by([Subject(None, crop, crop, logits)], (WIDTH, HEIGHT))
    is_clear = abs(shares - 0.5) > 1e-4  # The places are float32.
    assert np.array_equal(covered[is_clear], shares[is_clear] > 0.5)


def test_bodies_that_overlap_do_not_erase_each_other():
    rows, columns = np.indices((CELLS, CELLS))
    disc = 3 * (10 - np.hypot(rows - 16, columns - 16))
    bodies = [Subject(None, crop, crop, disc) for crop in (Crop(60, 60, 100, 0), Crop(90, 70, 100, 1))]
    one, other = (covered_by([body], (WIDTH, HEIGHT)) for body in bodies)
    assert (one & other).any()
    assert np.array_equal(covered_by(bodies, (WIDTH, HEIGHT)), one | other)


def test_a_small_body_is_not_looked_for_all_over_a_large_photo():
    rows, columns = np.indices((CELLS, CELLS))
    crop = Crop(2000, 1500, 100, 1)
    body = Subject(None, crop, crop, 3 * (10 - np.hypot(rows - 16, columns - 16)))
    tracemalloc.start()
    covered = covered_by([body], (4000, 3000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert covered.sum() == pytest.approx(np.pi * (10 * crop.side / CELLS) ** 2, rel=0.02)
    assert peak < 1.1 * covered.nbytes


def test_a_mask_with_nothing_in_it_covers_nothing():
    crop = Crop(80, 60, 100, 0)
    covered = covered_by([Subject(None, crop, crop, np.full((CELLS, CELLS), -9.0))], (WIDTH, HEIGHT))
    assert covered.shape == (HEIGHT, WIDTH)
    assert not covered.any()
