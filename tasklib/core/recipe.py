"""How to feed a model and read it, whatever its file format or runtime."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from tasklib.core.enums import Task
from tasklib.core.errors import ModelError, listed
from tasklib.core.geometry import Size, Smoothing
from tasklib.core.tensors import Array

Resize = Literal["stretch", "contain", "short-side", "crop", "letterbox", "letterbox-corner"]
Channels = Literal["rgb", "bgr"]
Activation = Literal["softmax", "sigmoid", "none"]
Pooling = Literal["mean", "cls", "max"]
BoxFormat = Literal[
    "ssd", "yolov5-nms", "anchors", "corners", "yolox", "ultralytics", "yolov5", "end-to-end", "detr", "sigmoid-detr"
]


@dataclass(frozen=True)
class Purpose:
    """What a model's files say that it is for."""

    kind: str
    """Its maker's name for that, as it stands after "it is"."""
    tasks: tuple[Task, ...] = ()
    """The tasks that can run it, if any can."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """A sigmoid for each class, which makes the scores of different classes comparable."""

    transform: Literal["identity", "log", "logit"]
    default_score: float
    sigmoids: Array
    """A row of scale, slope, offset and least score for each class; NaN for a class that has none."""


@dataclass(frozen=True)
class BoxLayout:
    """What the four numbers of a finished box mean."""

    kind: Literal["corners", "corner-size", "centre-size"] = "corners"
    order: tuple[int, ...] = (1, 0, 3, 2)
    """Where to find x, y, and the second x (or width) and y (or height)."""
    in_pixels: bool = False


@dataclass(frozen=True, eq=False)
class Anchors:
    """The boxes from which a detector's outputs are offsets."""

    boxes: Array
    """A row of centre x, centre y, width and height for each, as fractions of the input."""
    scale: tuple[float, ...]
    """What the offsets of x, y, width and height are divided by."""
    order: tuple[int, ...]
    """Where to find those four in a row of the output."""
    log_sizes: bool


@dataclass(frozen=True)
class WordPieceRules:
    """The settings of a BERT tokenizer. These are the original's."""

    lowercase: bool | None = None
    """None leaves it to the vocabulary."""
    strip_accents: bool | None = None
    """None follows `lowercase`."""
    split_ideographs: bool = True
    continuation: str = "##"
    longest_word: int = 100
    start: str = "[CLS]"
    separator: str = "[SEP]"
    unknown: str = "[UNK]"
    padding: str = "[PAD]"
    whole_tokens: tuple[str, ...] = ("[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]")
    """Those that are found in a text before it is normalised."""


@dataclass(frozen=True)
class SpeechTokens:
    """The ids that steer Whisper."""

    start: int
    end: int
    no_timestamps: int
    """The one before it means that nobody speaks, and those after it are times."""
    suppressed: tuple[int, ...]
    transcribe: int | None
    languages: Mapping[str, int]
    """By code. A model for English alone has none."""
    alignment_heads: tuple[tuple[int, int], ...] = ()
    """The layer and head of each cross-attention that follows the words in time."""


@dataclass(frozen=True)
class _Group:
    """Facts that belong together. None stands for one that is not known."""

    def __or__(self, other: Self) -> Self:
        """As with dicts, the right side wins where both know something."""
        known = {name: value for name, value in vars(other).items() if value is not None}
        return replace(self, **known) if known else self


@dataclass(frozen=True)
class PictureRecipe(_Group):
    """How a picture becomes the model's input."""

    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] | None = None
    size: Size | None = None
    """For a model that leaves its input's size free."""
    resize: Resize | None = None
    crop_fraction: float | None = None
    """How much of each side is kept, around the centre."""
    smoothing: Smoothing | None = None
    padding: int | None = None
    """The grey of a letterbox's bars."""
    channels: Channels | None = None
    channel_count: int | None = None
    """For a model that leaves that axis free."""
    multiple: int | None = None
    """What the sides of a scaled picture are rounded down to a multiple of. An enlarger pads up to one instead."""
    padded_size: Size | None = None
    """The size to which the scaled values are filled up with zeros, at the right and the bottom."""
    unapplied: tuple[str, ...] | None = None
    """The settings of the model's preprocessor that tasklib cannot follow."""


@dataclass(frozen=True)
class TextRecipe(_Group):
    """How a text becomes the model's input."""

    vocab: Mapping[str, int] | None = None
    wordpiece: WordPieceRules | None = None
    delimiter: str | None = None
    """The pattern that the regex tokenizer splits at."""
    piece_scores: tuple[float, ...] | None = None
    """By id, for a unigram tokenizer."""
    stages: Mapping[str, Any] | None = None
    """A tokenizer.json of another kind than BERT's, without its vocabulary."""
    foreign_tokenizer: str | None = None
    """The name of the model's tokenizer, if tasklib lacks it."""
    lowercase: bool | None = None
    """What the caller says, which goes before the tokenizer's own setting."""
    embeds: bool | None = None
    """Whether the model must be an encoder, whose classes are whatever labels the caller names."""
    verdicts: tuple[str, ...] | None = None
    """The own classes of a model for inference (NLI), one of which is entailment."""
    hypothesis: str | None = None
    """The sentence that such a model judges for each label, which goes in the place of {}."""
    meanings: Mapping[str, tuple[str, ...]] | None = None
    """For a model that classifies by any labels: each label's description, or its examples."""
    max_length: int | None = None
    """The most tokens that the network reads at once."""
    batch_dependent: bool | None = None
    """Whether a text's outputs may depend on the others in its batch, so that each must run alone."""


@dataclass(frozen=True)
class SoundRecipe(_Group):
    """How a sound becomes the model's input."""

    model_rate: int | None = None
    """In samples a second."""
    channel_count: int | None = None
    band_count: int | None = None
    """Of a spectrogram."""
    speech: SpeechTokens | None = None


@dataclass(frozen=True)
class EmbeddingRecipe(_Group):
    """How an encoder's vectors become one."""

    pooling: Pooling | None = None
    prefix: str | None = None
    """What goes before a text, unless its role has a prefix of its own."""
    query_prefix: str | None = None
    document_prefix: str | None = None
    unapplied_steps: tuple[str, ...] | None = None
    """What the model's files put after the network, and tasklib does not do."""


@dataclass(frozen=True)
class ScoreRecipe(_Group):
    """How the model's numbers become scores from 0 to 1."""

    activation: Activation | None = None
    logits: bool | None = None
    """Whether the first output holds logits, or else probabilities."""
    multi_label: bool | None = None
    """Whether several classes may hold at once."""
    calibration: Calibration | None = None
    unlabelled_background: bool | None = None
    """Whether the model may have a first class that the labels leave out."""


@dataclass(frozen=True)
class BoxRecipe(_Group):
    """How a detector's outputs become boxes."""

    box_format: BoxFormat | None = None
    box_layout: BoxLayout | None = None
    output_order: tuple[int, ...] | None = None
    """Which outputs the format's decoder takes, in its order. For "ssd": boxes, classes, scores and count."""
    class_count: int | None = None
    point_shape: tuple[int, int] | None = None
    """How many keypoints follow a box's scores, and how many numbers each has."""
    anchors: Anchors | None = None
    suppress_across_classes: bool | None = None


@dataclass(frozen=True)
class Recipe:
    """All that is known of a model's use. It is built at load from its files, then the catalog, then the caller."""

    labels: tuple[str, ...] | None = None
    purpose: Purpose | None = None
    input_names: tuple[str, ...] | None = None
    output_names: tuple[str, ...] | None = None
    """What the model's description calls its tensors, where the graph's own names may say nothing."""
    point_names: tuple[str, ...] | None = None
    edges: tuple[tuple[int, int], ...] | None = None
    """Which of an object's points are joined."""
    picture: PictureRecipe = PictureRecipe()
    text: TextRecipe = TextRecipe()
    sound: SoundRecipe = SoundRecipe()
    embedding: EmbeddingRecipe = EmbeddingRecipe()
    scores: ScoreRecipe = ScoreRecipe()
    boxes: BoxRecipe = BoxRecipe()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The values that the options of `predict` have unless a call gives others."""

    def __or__(self, other: "Recipe") -> "Recipe":
        """As with dicts, the right side wins where both know something."""
        return Recipe(
            labels=self.labels if other.labels is None else other.labels,
            purpose=other.purpose or self.purpose,
            input_names=other.input_names or self.input_names,
            output_names=other.output_names or self.output_names,
            point_names=other.point_names or self.point_names,
            edges=other.edges or self.edges,
            picture=self.picture | other.picture,
            text=self.text | other.text,
            sound=self.sound | other.sound,
            embedding=self.embedding | other.embedding,
            scores=self.scores | other.scores,
            boxes=self.boxes | other.boxes,
            defaults={**self.defaults, **other.defaults},
        )

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Recipe":
        """Sort the caller's options, which are flat, into their groups."""
        groups: dict[str, Any] = {}
        for group_name, group in cls()._groups().items():
            groups[group_name] = replace(group, **{name: options[name] for name in vars(group) if name in options})
        return cls(**groups)

    def require(self, *names: str) -> None:
        """Ask for all that is missing at once, by the names of the options that give it."""
        known: dict[str, object] = {"labels": self.labels}
        for group in self._groups().values():
            known |= vars(group)
        if missing := [name for name in names if known[name] is None]:
            wanted = listed(f"`{name}`" for name in missing)
            hints = "; ".join(_HINTS[name] for name in missing)
            warning = _DO_NOT_GUESS if {"mean", "std"}.intersection(missing) else ""
            message = f"the model does not say how to use it. Pass {wanted} to load ({hints}).{warning}"
            raise ModelError(message, is_undescribed=True)

    def _groups(self) -> dict[str, _Group]:
        return {name: value for name, value in vars(self).items() if isinstance(value, _Group)}


_HINTS = {
    "labels": "the labels are a list of class names, or a file of them",
    "mean": "the mean is subtracted from pixels of 0..255",
    "std": "the std then divides them",
    "size": "the size is the width and height that pictures are scaled to",
    "vocab": "the vocab is the file of tokens that it was trained with",
    "model_rate": "the rate is how many samples a second it was trained on",
    "pooling": 'the pooling is "mean", "cls" or "max", as the model was trained',
}
_DO_NOT_GUESS = (
    " Take the scaling, and `channels` if it is BGR, from the code that trained the model."
    " A wrong guess gives wrong answers and no error."
)
