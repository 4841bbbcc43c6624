"""What `predict` returns. One type per task, whatever the runtime."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tasklib.errors import InputError, suggestion
from tasklib.results import subtitles
from tasklib.results.base import Result as Result
from tasklib.results.base import respell as respell
from tasklib.results.marks import OCCASIONAL, Offset, Pixels, Points, Rows, TypeScript
from tasklib.results.marks import camel_case as camel_case
from tasklib.results.notebook import Row
from tasklib.results.shapes import Shape


@dataclass(frozen=True)
class Category:
    class_name: str
    score: float


@dataclass(frozen=True)
class ClassificationResult(Result):
    """The classes of a picture or a text, best first."""

    classes: list[Category]

    _SHAPES = (Shape("tags", "classes"),)
    _BRIEF_ROWS = 5

    def _rows(self) -> Iterator[Row]:
        return (Row(found.score, found.class_name) for found in self.classes)


@dataclass(frozen=True)
class BoundingBox:
    """A box in the upright picture's own pixels, measured from its top left corner."""

    origin_x: float
    origin_y: float
    width: float
    height: float


@dataclass(frozen=True)
class DetectedObject:
    class_name: str
    score: float
    bounding_box: BoundingBox
    points: Points | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """Its keypoints, where the model gives them. The result names them."""
    track_id: int | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """In a stream, a number that stays with it from frame to frame."""


@dataclass(frozen=True)
class DetectionResult(Result):
    """The objects in a picture, best first."""

    objects: list[DetectedObject]
    point_names: tuple[str, ...] | None = field(
        default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL
    )

    _SHAPES = (Shape("boxes", "objects"),)

    def point(self, found: DetectedObject, name: str) -> NDArray[np.float32]:
        """Return the x, y and z of one of an object's points, or raise `InputError` if none has that name."""
        return _point(found.points, self.point_names, name)

    def _rows(self) -> Iterator[Row]:
        return map(_box_row, self.objects)


def _point(points: Points | None, names: tuple[str, ...] | None, name: str) -> NDArray[np.float32]:
    if points is None or names is None or name not in names:
        raise InputError(f"No point is called {name!r}.{suggestion(name, names or ()) or ' See `point_names`.'}")
    return np.asarray(points[names.index(name)])


def _box_row(found: "DetectedObject | LandmarkObject") -> Row:
    left, top, width, height = map(round, vars(found.bounding_box).values())
    return Row(found.score, f"{found.class_name}, {width}x{height} at ({left}, {top})")


@dataclass(frozen=True, eq=False)
class Mask:
    """Which pixels of an area belong to something."""

    width: int
    height: int
    data: NDArray[np.uint8] = field(repr=False)
    """height x width: 1 where the object is, and 0 elsewhere."""


@dataclass(frozen=True)
class SegmentedObject(DetectedObject):
    mask: Mask
    """It covers the box, whose edges are rounded to whole pixels for that."""


@dataclass(frozen=True)
class InstanceSegmentationResult(Result):
    """The objects in a picture, best first, each with its pixels."""

    objects: list[SegmentedObject]

    _SHAPES = (Shape("boxes", "objects"),)

    def _rows(self) -> Iterator[Row]:
        return map(_box_row, self.objects)


@dataclass(frozen=True, eq=False)
class LandmarkObject:
    """A face, a hand or a body."""

    class_name: str
    score: float
    bounding_box: BoundingBox
    points: Points = field(repr=False)
    """In the upright picture's pixels. z is on the same scale, and is smaller nearer the camera."""
    world_points: Points | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """For a hand or a body: the points in metres, measured from its centre."""
    visibility: list[float] | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """For a body: how likely each point is to be in view."""
    blendshapes: dict[str, float] | None = field(
        default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL
    )
    """For a face, if the model has them: how far each expression holds, from 0 to 1."""
    track_id: int | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """In a stream, a number that stays with it from frame to frame."""


@dataclass(frozen=True, eq=False)
class LandmarkResult(Result):
    """The faces, hands or bodies in a picture, best first."""

    objects: list[LandmarkObject]
    point_names: tuple[str, ...] = field(repr=False)
    edges: Annotated[NDArray[np.int32], Rows(2)] = field(repr=False)
    """The pairs of points that make the skeleton or the mesh."""
    mask: Mask | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=OCCASIONAL)
    """If it was asked for, the pixels of the whole picture that the bodies cover."""

    _SHAPES = (Shape("points", "objects"),)

    def point(self, found: LandmarkObject, name: str) -> NDArray[np.float32]:
        """Return the x, y and z of one of an object's points, or raise `InputError` if none has that name."""
        return _point(found.points, self.point_names, name)

    def _rows(self) -> Iterator[Row]:
        return map(_box_row, self.objects)


@dataclass(frozen=True)
class Color:
    r: int
    g: int
    b: int


@dataclass(frozen=True, eq=False)
class SegmentationResult(Result):
    """A class for each pixel of a `width` by `height` grid that is laid over the picture."""

    width: int
    height: int
    legend: dict[str, Color] = field(repr=False)
    segmentation_map: Pixels = field(repr=False)
    """height x width x RGBA, in the legend's colours."""
    mask: NDArray[np.uint8 | np.uint16] = field(repr=False)
    """height x width, an index into `labels`."""
    labels: list[str]
    confidence: dict[str, NDArray[np.float32]] | None = field(default=None, repr=False)
    """height x width probabilities, for each class that was asked for."""

    _SHAPES = (Shape("mask", "segmentation_map"),)

    def _rows(self) -> Iterator[Row]:
        shares = (np.bincount(self.mask.ravel()) / self.mask.size).tolist()
        for share, label in sorted(zip(shares, self.labels, strict=False), reverse=True):
            if share:
                color = self.legend[label]
                yield Row(share, label, f"rgb({color.r},{color.g},{color.b})")


@dataclass(frozen=True)
class Sentiment:
    result: bool | None
    """Whether the label applies, or nothing when neither side passes the threshold."""
    probabilities: Annotated[list[float], TypeScript("[no: number, yes: number]")]
    """The probability of no, and then that of yes."""


@dataclass(frozen=True)
class SentimentResult(Result):
    """A verdict on each label that the model knows."""

    sentiment_labels: dict[str, Sentiment]

    def _rows(self) -> Iterator[Row]:
        words = {True: "yes", False: "no", None: "unsure"}
        for label, sentiment in self.sentiment_labels.items():
            yield Row(sentiment.probabilities[1], f"{label}: {words[sentiment.result]}")


@dataclass(frozen=True)
class Answer:
    """The slice of the passage from its start index to its end index is its text."""

    text: str
    start_index: Annotated[int, Offset("context")]
    end_index: Annotated[int, Offset("context")]
    score: float


@dataclass(frozen=True)
class AnswerResult(Result):
    """Parts of the passage that do not overlap, best first."""

    answers: list[Answer]

    def _rows(self) -> Iterator[Row]:
        return (Row(answer.score, answer.text) for answer in self.answers)


@dataclass(frozen=True, eq=False)
class SuperResolutionResult(Result):
    """The larger picture."""

    width: int
    height: int
    data: Pixels = field(repr=False)
    """height x width x RGBA."""

    _SHAPES = (Shape("picture", "data"),)


@dataclass(frozen=True, eq=False)
class EmbeddingResult(Result):
    """Where a text or a picture lies among others."""

    embedding: NDArray[np.float32] = field(repr=False)
    """Its length is one, so the dot product of two is their cosine."""

    def _rows(self) -> Iterator[Row]:
        first = ", ".join(f"{number:.3f}" for number in self.embedding[:4])
        yield Row(None, f"{len(self.embedding)} numbers: {first}, ...")


@dataclass(frozen=True)
class Entity:
    """The slice of the text from its start index to its end index is its own text."""

    class_name: str
    text: str
    start_index: Annotated[int, Offset("text")]
    end_index: Annotated[int, Offset("text")]
    score: float


@dataclass(frozen=True)
class EntityResult(Result):
    """The names in a text, in their order there."""

    entities: list[Entity]

    def _rows(self) -> Iterator[Row]:
        return (Row(entity.score, f"{entity.class_name}: {entity.text}") for entity in self.entities)


@dataclass(frozen=True)
class Match:
    position: int
    """How many items were added before it. Removing others does not change that."""
    label: str | None
    score: float
    """The cosine, from -1 to 1."""
    name: str | None
    """What it was added under, if anything."""


@dataclass(frozen=True)
class SearchResult(Result):
    """The items of an index that are nearest to a query, best first."""

    matches: list[Match]

    def _rows(self) -> Iterator[Row]:
        for match in self.matches:
            label = f" ({match.label})" if match.label else ""
            yield Row(match.score, f"#{match.position} {match.name or ''}".strip() + label)


@dataclass(frozen=True)
class AudioSegment:
    """A stretch of a sound, in seconds, and its classes."""

    start: float
    end: float
    classes: list[Category]


@dataclass(frozen=True)
class AudioClassificationResult(Result):
    """The classes of a sound, best first."""

    classes: list[Category]
    """Each score is the mean over the whole sound."""
    segments: list[AudioSegment] = field(repr=False)

    def _rows(self) -> Iterator[Row]:
        return (Row(found.score, found.class_name) for found in self.classes)


@dataclass(frozen=True)
class SpeechSegment:
    """A stretch of a sound, in seconds, and what is said in it."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class SpeechResult(Result):
    """What is said."""

    text: str
    segments: list[SpeechSegment] = field(repr=False)
    language: str | None = None
    """Its code, unless that was left open and nothing is said."""

    def to_srt(self) -> str:
        """Return the segments as SubRip subtitles."""
        return subtitles.srt((segment.start, segment.end, segment.text) for segment in self.segments)

    def to_vtt(self) -> str:
        """Return the segments as WebVTT subtitles."""
        return subtitles.vtt((segment.start, segment.end, segment.text) for segment in self.segments)

    def _rows(self) -> Iterator[Row]:
        return (Row(None, segment.text) for segment in self.segments)
