"""Seeded properties of box mapping, suppression and tiling."""

import numpy as np
import pytest

from tasklib.processing.vision.boxes import suppress
from tasklib.processing.vision.placement import place
from tasklib.processing.vision.tiles import spans
from tests.contracts.host import resampled
from tests.support.goldens import iou


@pytest.mark.parametrize("resize", ["stretch", "contain", "short-side", "crop", "letterbox", "letterbox-corner"])
async def test_a_box_seen_in_the_frame_maps_back_to_where_it_was_painted(resize):
    random = np.random.default_rng(5)
    for _ in range(60):
        (width, height), frame = random.integers(60, 400, 2).tolist(), tuple(random.integers(200, 500, 2).tolist())
        reach = int(min(width, height) * 0.19)  # So that every crop keeps it.
        box = np.add([width // 2, height // 2] * 2, random.integers(4, reach, 4) * [-1, -1, 1, 1])
        pixels = np.zeros((height, width), np.uint8)
        pixels[box[1] : box[3], box[0] : box[2]] = 255

        at = place((width, height), frame, resize)
        rows, columns = np.nonzero((await resampled(pixels, at.size, at.region))[..., 0] > 127)
        seen = np.add([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], at.offset * 2)
        half_a_pixel = 0.51 * max(1, *np.divide(at.region[2:], at.size))
        assert np.abs(at.to_picture(seen)[0] - box).max() <= 2 * half_a_pixel


def test_suppression_keeps_exactly_the_boxes_that_no_kept_one_covers():
    random = np.random.default_rng(6)
    for _ in range(100):
        count, limit = random.integers(0, 40), random.uniform(0, 1)
        boxes, classes = random.uniform(1, 20, (count, 4)), random.integers(0, 3, count)
        corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
        kept = suppress(corners, classes, limit, None).tolist()
        for index in range(count):
            rivals = [other for other in kept if other < index and classes[other] == classes[index]]
            assert (index in kept) == all(iou(boxes[index], boxes[other]) <= limit for other in rivals)
        assert suppress(corners, classes, limit, 3).tolist() == kept[:3]


def test_tiles_cover_each_pixel_once_and_keep_it_from_their_inner_edges():
    random = np.random.default_rng(7)
    for length, size in random.integers(1, [900, 300], (2000, 2)).tolist():
        tiles, margin = list(spans(length, size)), min(16, size // 4)
        assert [pixel for tile in tiles for pixel in range(tile.start, tile.stop)] == list(range(length))
        for tile in tiles:
            assert tile.origin == 0 or tile.start - tile.origin >= margin
            assert tile.stop == length <= tile.origin + size or tile.origin + size - tile.stop >= margin
