"""MediaPipe's way to find landmarks: a detector finds each subject, and a second network looks at a crop of it.

In a stream, the next crop follows from the last points, so the detector can mostly rest.
"""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tasklib.core.geometry import Moment, Picture, Size, cell_centres
from tasklib.core.recipe import PictureRecipe
from tasklib.core.tensors import Array
from tasklib.processing.activation import check_numbers, sigmoid
from tasklib.processing.network import Network, wrong_task_error
from tasklib.processing.vision.crops import Crop
from tasklib.processing.vision.pixels import PixelFeed, picture_input
from tasklib.processing.vision.scenes import Change, Scenes
from tasklib.processing.vision.tracking import PointTracker, bounds, overlap
from tasklib.results import BoundingBox, LandmarkObject

LANDMARK_DEFAULTS = {"max_results": None, "score_threshold": 0.5, "smooth": True}
"""The options of `Search`, with their defaults."""

_MERGED_OVERLAP = 0.3
_SAME_SUBJECT_OVERLAP = 0.5
_MOST_SUBJECTS = 32
_MOST_SECOND_LOOKS = 2
_FRAMES_BETWEEN_SEARCHES = 10
"""How often a stream that has room for more subjects looks for newcomers."""


@dataclass(frozen=True)
class Subject:
    found: LandmarkObject
    crop: Crop
    """Where it was seen."""
    next_crop: Crop
    """Where its points say that it is."""
    mask_logits: Array | None = None


@dataclass(frozen=True)
class Blueprint:
    """What is particular to faces, hands or bodies."""

    name: str
    grids: Sequence[tuple[int, int]]
    """The detector's, as `cell_centres` takes them."""
    detector_scaling: tuple[float, float]
    """The mean and std of its pixels."""
    first_crop: Callable[[Array], Crop]
    """It is given a detection as rows of x and y: two corners of its box, and then its keypoints."""
    tolerated_skew: float = math.pi / 4
    """By how much, in radians, the network can bear a crop to be turned."""
    sure_score: float = 0
    """Below this, a new subject is also tried upside down and on its sides."""


Look = Callable[[Picture, Crop], Awaitable[Subject]]
"""Runs the second network on a crop. The score says how sure it is that a subject is there."""


class CropReader:
    """Runs a network on crops."""

    def __init__(self, network: Network, mean: float = 0, std: float = 255) -> None:
        self._network = network
        taken = picture_input(network.signature, PictureRecipe())
        if not taken.fixed_size or len(set(taken.fixed_size)) != 1:
            raise wrong_task_error(network.signature, "a square picture as its input")
        self.size = taken.fixed_size[0]
        self._feed = PixelFeed(taken, PictureRecipe(mean=(mean,), std=(std,)))

    async def run(self, picture: Picture, crop: Crop, wanted: Sequence[int]) -> list[Array]:
        pixels = picture.warp(crop.to_picture(self.size), (self.size, self.size))
        return await self._network.run(self._feed.tensors(pixels), wanted)

    async def run_on_whole(self, picture: Picture, wanted: Sequence[int]) -> tuple[list[Array], Crop]:
        """Run it on the square around the whole picture, with black bars."""
        width, height = picture.size
        crop = Crop(width / 2, height / 2, max(width, height), 0)
        pixels = picture.warp(crop.to_picture(self.size), (self.size, self.size))
        _blacken_beyond(pixels, height, crop.side)
        _blacken_beyond(pixels.swapaxes(0, 1), width, crop.side)
        return await self._network.run(self._feed.tensors(pixels), wanted), crop


def _blacken_beyond(rows: Array, length: int, side: float) -> None:
    """Darken the rows of a square by how far they lie outside a picture. A hard edge would move points by 2 pixels."""
    places = length / 2 + side * (np.arange(len(rows)) / len(rows) - 0.5)
    inside = np.clip(np.minimum(places + 1, length - places), 0, 1)
    rows[inside == 0] = 0
    for index in np.flatnonzero((inside > 0) & (inside < 1)):
        rows[index] = rows[index] * inside[index]


def box_around(points: Array, picture: Size) -> BoundingBox:
    left, top, right, bottom = (
        min(max(edge, 0.0), float(limit)) for edge, limit in zip(bounds(points), picture * 2, strict=True)
    )
    return BoundingBox(left, top, right - left, bottom - top)


def output_sizes(network: Network) -> list[int]:
    """Return how many numbers each output has for one picture."""
    return [abs(math.prod(output.shape or [0])) for output in network.signature.outputs]


class Finder:
    """The detector."""

    def __init__(self, network: Network, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self._anchors = cell_centres(blueprint.grids)
        shapes = [output.shape or () for output in network.signature.outputs]
        if [shape[1:2] for shape in shapes] != [(len(self._anchors),)] * 2:
            raise wrong_task_error(network.signature, f"the detector of MediaPipe's {blueprint.name} model")
        self._order = (0, 1) if shapes[1][-1] == 1 else (1, 0)
        self._reader = CropReader(network, *blueprint.detector_scaling)

    async def crops(self, picture: Picture, threshold: float) -> list[Crop]:
        """Return where the subjects may be, likeliest first."""
        (offsets, logits), whole = await self._reader.run_on_whole(picture, self._order)
        scores = sigmoid(check_numbers(logits.ravel()))
        [likely] = (scores >= threshold).nonzero()
        likely = likely[(-scores[likely]).argsort()]

        # The first two pairs of a row are a box's centre and size.
        rows = check_numbers(offsets[0, likely]).reshape(len(likely), offsets.shape[-1] // 2, 2)
        rows = rows * (whole.side / self._reader.size)
        places = rows + (self._anchors[likely, np.newaxis] - 0.5) * whole.side + (whole.x, whole.y)
        places[:, 0], places[:, 1] = places[:, 0] - rows[:, 1] / 2, places[:, 0] + rows[:, 1] / 2
        return [self.blueprint.first_crop(detection) for detection in _merged(places, scores[likely])]


def _merged(detections: Array, scores: Array) -> list[Array]:
    """Average the detections that overlap, by their scores. Keeping only the best would move points by 5 pixels."""
    merged: list[Array] = []
    while len(detections) and len(merged) < _MOST_SUBJECTS:
        starts, ends = detections[:, 0], detections[:, 1]
        areas = (ends - starts).prod(axis=1)
        shared = np.maximum(np.minimum(ends, ends[0]) - np.maximum(starts, starts[0]), 0).prod(axis=1)
        is_same = shared > _MERGED_OVERLAP * (areas + areas[0] - shared)
        is_same[0] = True
        weights = scores[is_same, np.newaxis, np.newaxis] + 1e-9
        merged.append((detections[is_same] * weights).sum(axis=0) / weights.sum())
        detections, scores = detections[~is_same], scores[~is_same]
    return merged


@dataclass
class Memory:
    """What one stream knows of its earlier frames."""

    crops: list[Crop] = field(default_factory=list)
    picture: Size = (0, 0)
    frames_since_search: int = 0
    scenes: Scenes = field(default_factory=Scenes)
    tracker: PointTracker = field(default_factory=PointTracker)


@dataclass(frozen=True)
class Search:
    """One picture's search for its subjects."""

    finder: Finder
    look: Look
    picture: Picture
    max_results: int | None
    score_threshold: float
    smooth: bool

    async def run(self, stream: tuple[Memory, Moment] | None) -> list[Subject]:
        """Return the subjects, best first."""
        subjects = await (self._following(*stream) if stream else self._with_newcomers([]))
        return sorted(subjects, key=lambda subject: -subject.found.score)

    async def _with_newcomers(self, subjects: list[Subject]) -> list[Subject]:
        for crop in await self.finder.crops(self.picture, self.score_threshold):
            if len(subjects) != self.max_results and not _is_taken(crop, subjects):
                subject = await self._first_sight(crop)
                if self._is_new(subject, subjects):
                    subjects.append(subject)
        return subjects

    async def _first_sight(self, crop: Crop) -> Subject:
        """Look again while the points say that the crop was askew, as a detector's is for a subject on its side."""
        subject = await self.look(self.picture, crop)
        for quarters in (2, 1, 3):
            if subject.found.score < self.finder.blueprint.sure_score:
                turned = await self.look(self.picture, replace(crop, angle=crop.angle + quarters * math.pi / 2))
                subject = max(subject, turned, key=lambda each: each.found.score)
        was_turned = subject.crop is not crop
        for _ in range(_MOST_SECOND_LOOKS):
            skew = math.remainder(subject.next_crop.angle - subject.crop.angle, math.tau)
            is_settled = abs(skew) < self.finder.blueprint.tolerated_skew and not was_turned
            if is_settled or subject.found.score < self.score_threshold:
                break
            subject = await self.look(self.picture, subject.next_crop)
        return subject

    async def _following(self, memory: Memory, moment: Moment) -> list[Subject]:
        """Look where the last frame's subjects were. Search only if one is lost, or now and then for newcomers."""
        change = memory.scenes.change_to_picture(self.picture, moment)
        if change is Change.CUT or self.picture.size != memory.picture:
            change, memory.crops, memory.picture = Change.CUT, [], self.picture.size
        # After a jump, the old places serve only for those that the detector misses.
        subjects = [] if change is Change.MOTION else await self._with_newcomers([])
        for crop in memory.crops:
            if len(subjects) == self.max_results or (change is Change.JUMP and _is_taken(crop, subjects)):
                continue
            subject = await self.look(self.picture, crop)
            # One that has mostly left its crop was not seen whole, so its points cannot be trusted.
            is_whole = overlap(crop.box, subject.next_crop.box) >= _SAME_SUBJECT_OVERLAP
            if is_whole and self._is_new(subject, subjects):
                subjects.append(subject)

        memory.frames_since_search += 1
        is_due = memory.frames_since_search >= _FRAMES_BETWEEN_SEARCHES or len(subjects) < max(len(memory.crops), 1)
        if change is not Change.MOTION:
            memory.frames_since_search = 0
        elif is_due and len(subjects) != self.max_results:
            subjects = await self._with_newcomers(subjects)
            memory.frames_since_search = 0
        memory.crops = [subject.next_crop for subject in subjects]
        followed = memory.tracker.follow(
            [subject.found for subject in subjects], moment.time, change, smooth=self.smooth
        )
        return [replace(subject, found=found) for subject, found in zip(subjects, followed, strict=True)]

    def _is_new(self, subject: Subject, others: Sequence[Subject]) -> bool:
        return subject.found.score >= self.score_threshold and not _is_taken(subject.next_crop, others)


def _is_taken(crop: Crop, subjects: Sequence[Subject]) -> bool:
    return any(overlap(crop.box, subject.next_crop.box) > _SAME_SUBJECT_OVERLAP for subject in subjects)
