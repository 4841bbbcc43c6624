"""Where the objects may be that a stream has just lost sight of, so that they can stay covered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tasklib.results import BoundingBox

REMEMBERED_FRAMES = 15
"""For how long an object that has gone may come back as itself."""


@dataclass
class _Track:
    box: BoundingBox
    speed: tuple[float, float] | None = None
    """In pixels a frame."""
    missed: int = 0

    def moved_to(self, box: BoundingBox) -> "_Track":
        (x, y), (last_x, last_y) = _centre(box), _centre(self.box)
        across, down = (x - last_x) / self.missed, (y - last_y) / self.missed
        earlier = self.speed or (across, down)
        return _Track(box, ((across + earlier[0]) / 2, (down + earlier[1]) / 2))  # Boxes jitter.

    def reach(self) -> BoundingBox:
        """It may have stopped, or gone on as before."""
        across, down = (self.missed * speed for speed in self.speed or (0, 0))
        left, top = self.box.origin_x + min(across, 0), self.box.origin_y + min(down, 0)
        return BoundingBox(left, top, self.box.width + abs(across), self.box.height + abs(down))


class Gaps:
    """It goes on through what looks like a cut, since a flash or a passing hand looks like one too."""

    def __init__(self) -> None:
        self._tracks: dict[int, _Track] = {}

    def lost_boxes(self, objects: Sequence[Any], *, follows: bool) -> list[BoundingBox]:
        """Take one frame's objects, which have their `track_id`."""
        self._tracks = {key: it for key, it in self._tracks.items() if follows and it.missed < REMEMBERED_FRAMES}
        for track in self._tracks.values():
            track.missed += 1
        for found in objects:
            earlier = self._tracks.get(found.track_id)
            self._tracks[found.track_id] = (
                earlier.moved_to(found.bounding_box) if earlier else _Track(found.bounding_box)
            )
        return [track.reach() for track in self._tracks.values() if track.missed]


def _centre(box: BoundingBox) -> tuple[float, float]:
    return box.origin_x + box.width / 2, box.origin_y + box.height / 2
