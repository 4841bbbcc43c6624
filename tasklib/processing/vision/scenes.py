"""Telling whether a frame goes on from the last one, by comparing thumbnails."""

from enum import Enum, auto

import numpy as np

from tasklib.core.geometry import Moment, Picture
from tasklib.core.tensors import Array

_CELLS = 12
_SAMPLES = 4
"""Along each side of a cell."""
# A change is 0 for the same picture, and about 1 for an unrelated one. The closest unrelated photos that were tried
# have 0.46. Quick squats have 0.06 from frame to frame, and a pan by a twentieth of the picture has up to 0.28.
_CUT = 0.44
_JUMP = 0.1
_SUDDEN = 3


class Change(Enum):
    MOTION = auto()
    JUMP = auto()
    """It may be the same scene, but nothing need be where it was."""
    CUT = auto()


class Scenes:
    """What one stream remembers of its last frame."""

    def __init__(self) -> None:
        self._last: Array | None = None
        self._last_change = 0.0

    def change_to_picture(self, picture: Picture, moment: Moment) -> Change:
        (width, height), side = picture.size, _CELLS * _SAMPLES
        return self.change_to(picture.warp((width / side, 0, 0, 0, height / side, 0), (side, side)), moment)

    def change_to(self, pixels: Array, moment: Moment) -> Change:
        """`pixels` are height x width x channels, in any range."""
        last, self._last = self._last, _thumbnail(pixels)
        if last is None or not moment.follows:
            self._last_change = 0
            return Change.CUT
        # A dark, flat frame holds only noise, which differs each time.
        flat = last.size * (0.01 * float(np.abs(pixels[::8, ::8]).max())) ** 2 + 1e-9
        change = float(((self._last - last) ** 2).sum() / ((self._last**2).sum() + (last**2).sum() + flat))
        # In a video, a change that goes on at the same pace is motion. Pictures with no clock may be any photos.
        is_sudden = moment.time is None or change > _SUDDEN * self._last_change
        self._last_change = change if change <= _CUT else 0
        return Change.CUT if change > _CUT else Change.JUMP if change > _JUMP and is_sudden else Change.MOTION


def _thumbnail(pixels: Array) -> Array:
    """Each channel is without its mean, so that a change of exposure is none."""
    side = _CELLS * _SAMPLES
    rows, columns = (np.arange(side) * length // side for length in pixels.shape[:2])
    samples = pixels[rows[:, np.newaxis], columns, :3].astype(np.float32)
    cells = samples.reshape(_CELLS, _SAMPLES, side, -1).sum(axis=1).reshape(_CELLS**2, _SAMPLES, -1).sum(axis=1)
    return np.asarray((cells - cells.sum(axis=0) / _CELLS**2) / _SAMPLES**2)
