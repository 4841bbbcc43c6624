"""The tasks and the runtimes, by name."""

from enum import StrEnum
from typing import Self

from tasklib.core.errors import InputError, listed
from tasklib.core.hub_names import OUR_TASK_NAMES


class _Named(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self:
        """Take any of our spellings: image-classification, ImageClassification, IMAGE_CLASSIFICATION."""
        for member in cls:
            if _letters(member) == _letters(value):
                return member
        meant = [ours for theirs, ours in OUR_TASK_NAMES.items() if _letters(theirs) == _letters(value)]
        advice = f"Did you mean `{meant[0]}`?" if meant and cls is Task else f"Choose {listed(cls, 'or')}."
        raise InputError(f"{value!r} is not a {cls.__name__.lower()}. {advice}")


def _letters(name: object) -> str:
    return "".join(filter(str.isalnum, str(name))).lower()


class Task(_Named):
    """What a model does."""

    IMAGE_CLASSIFICATION = "image-classification"
    OBJECT_DETECTION = "object-detection"
    IMAGE_SEGMENTATION = "image-segmentation"
    SENTIMENT_DETECTION = "sentiment-detection"
    NL_CLASSIFICATION = "nl-classification"
    QUESTION_AND_ANSWER = "question-and-answer"
    SUPER_RESOLUTION = "super-resolution"
    INSTANCE_SEGMENTATION = "instance-segmentation"
    FACE_LANDMARKS = "face-landmarks"
    HAND_LANDMARKS = "hand-landmarks"
    POSE_LANDMARKS = "pose-landmarks"
    TEXT_EMBEDDING = "text-embedding"
    IMAGE_EMBEDDING = "image-embedding"
    ENTITY_RECOGNITION = "entity-recognition"
    AUDIO_CLASSIFICATION = "audio-classification"
    SPEECH_RECOGNITION = "speech-recognition"


class Runtime(_Named):
    """What runs a model."""

    TFLITE = "TFLite"
    TFJS = "TFJS"
    MEDIA_PIPE = "MediaPipe"
    ONNX = "ONNX"
    REMOTE = "Remote"
