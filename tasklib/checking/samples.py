"""For each built-in model, an input whose answer is plain to anyone. Results are judged in JavaScript's spelling."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from tasklib.api.model import Model
from tasklib.catalog.entry import Entry
from tasklib.core.enums import Task
from tasklib.results import Result
from tasklib.vendoring.samples import HAND, SPEECH, write_samples

Found = Mapping[str, Any]

_SMALL_PHOTO = "face.png"
_GREY_CAT = "grey-cat.png"


@dataclass(frozen=True)
class Sample:
    expected: str
    """The right answer, in words."""
    is_right: Callable[[Found, Path], bool]
    """It is given the result, and the folder of photos."""
    file: str | None = None
    """A sample photo or sound."""
    texts: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    others: tuple[str, ...] = ()
    """An embedder's input is judged beside a like one and an unlike one. Their results come under "others"."""

    def inputs(self, photos: str) -> list[str]:
        return [photos + self.file] if self.file else list(self.texts)

    def other_inputs(self, photos: str) -> list[str]:
        return [photos + other if self.file else other for other in self.others]


def _best_is(key: str, *names: str) -> Callable[[Found, Path], bool]:
    def is_right(result: Found, _: Path) -> bool:
        return any(name in (best.get("className") or best["text"]) for best in result[key][:1] for name in names)

    return is_right


def _has_point(name: str, place: tuple[int, int]) -> Callable[[Found, Path], bool]:
    def is_right(result: Found, _: Path) -> bool:
        points = [found["points"][result["pointNames"].index(name)] for found in result["objects"]]
        return any(math.dist(point[:2], place) < 20 for point in points)

    return is_right


def _says(label: str) -> Callable[[Found, Path], bool]:
    return lambda result, _: result["sentimentLabels"].get(label, {}).get("result") is True


def _goes_by_meaning(result: Found, _: Path) -> bool:
    """The unlike input shares the words or the colours, so a network that has learnt nothing finds it the nearer."""
    like, unlike = (np.dot(result["embedding"], other["embedding"]) for other in result["others"])
    return bool(like > unlike + 0.1)


def _marks_the_astronaut(result: Found, _: Path) -> bool:
    mask = np.reshape(result["mask"], (result["height"], result["width"]))
    face, wall = (
        result["labels"][mask[int(y * len(mask)), int(x * len(mask))]] for x, y in ((0.44, 0.25), (0.64, 0.04))
    )
    return "person" in face and "person" not in wall


def _shrinks_back(result: Found, photos: Path) -> bool:
    small = Image.open(photos / _SMALL_PHOTO)
    large = Image.fromarray(np.array(result["data"], np.uint8).reshape(result["height"], result["width"], 4))
    difference = np.asarray(large.convert("RGB").resize(small.size), float) - np.asarray(small)
    return large.width > small.width and bool(np.abs(difference).mean() < 8)


_SAMPLES: dict[str, Sample] = {
    Task.IMAGE_CLASSIFICATION: Sample("a cat", _best_is("classes", "tabby", " cat"), "chelsea.png"),
    Task.OBJECT_DETECTION: Sample("a person", _best_is("objects", "person"), "astronaut.png"),
    Task.IMAGE_SEGMENTATION: Sample("a person before a wall", _marks_the_astronaut, "astronaut.png"),
    Task.INSTANCE_SEGMENTATION: Sample("a person", _best_is("objects", "person"), "astronaut.png"),
    Task.SUPER_RESOLUTION: Sample("the same face, larger", _shrinks_back, _SMALL_PHOTO, options={"refine": False}),
    Task.SENTIMENT_DETECTION: Sample(
        "praise", _says("positive"), texts=("This is the best, most wonderful film of the year. I loved it!",)
    ),
    Task.NL_CLASSIFICATION: Sample(
        "that it is about delivery",
        _best_is("classes", "delivery"),
        texts=("My parcel has not come.",),
        options={"labels": ["billing", "delivery", "praise"]},
    ),
    Task.QUESTION_AND_ANSWER: Sample(
        "whale oil",
        _best_is("answers", "whale oil"),
        texts=("What did the lamp burn?", "The lighthouse was built in 1874. Until 1902, its lamp burned whale oil."),
    ),
    Task.FACE_LANDMARKS: Sample("a nose", _has_point("nose_tip", (224, 131)), "astronaut.png"),
    Task.POSE_LANDMARKS: Sample("a nose", _has_point("nose", (224, 131)), "astronaut.png"),
    Task.HAND_LANDMARKS: Sample("a hand", _best_is("objects", "left", "right"), HAND),
    Task.TEXT_EMBEDDING: Sample(
        "that a parcel is like a package",
        _goes_by_meaning,
        texts=("My parcel has not come.",),
        others=("The package is still undelivered.", "My tooth has not hurt."),
    ),
    Task.IMAGE_EMBEDDING: Sample(
        "that a cat is like itself in grey", _goes_by_meaning, "chelsea.png", others=(_GREY_CAT, "coffee.png")
    ),
    Task.ENTITY_RECOGNITION: Sample("a place", _best_is("entities", "LOC"), texts=("It rained in Berlin.",)),
    Task.AUDIO_CLASSIFICATION: Sample("speech", _best_is("classes", "Speech"), SPEECH),
    Task.SPEECH_RECOGNITION: Sample("its words", lambda result, _: "fellow Americans" in result["text"], SPEECH),
    "BlazeFace": Sample("a face", _best_is("objects", "face"), "astronaut.png"),
    "Toxicity": Sample("an insult", _says("insult"), texts=("You are a stupid idiot.",)),
}
"""By a model's name, or else by its task."""


def sample_for(entry: Entry[Any]) -> Sample:
    _, model, _ = entry.name.split(".")
    return _SAMPLES.get(model) or _SAMPLES[entry.task]


def write_photos(folder: Path, entries: Iterable[Entry[Any]]) -> None:
    if any(sample_for(entry).file for entry in entries):
        write_samples(folder)
        Image.open(folder / "astronaut.png").crop((180, 80, 276, 176)).resize((48, 48)).save(folder / _SMALL_PHOTO)
        ImageOps.mirror(Image.open(folder / "chelsea.png").convert("L")).save(folder / _GREY_CAT)


async def answer_of(model: Model[Any], sample: Sample, photos: Path) -> dict[str, Any]:
    """Run a sample on CPython."""
    result: Result = await model.predict(*sample.inputs(f"{photos}/"), **sample.options)
    others = [(await model.predict(other)).to_dict() for other in sample.other_inputs(f"{photos}/")]
    return result.to_dict() | {"others": others}
