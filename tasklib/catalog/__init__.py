"""The built-in models. Each is a row of data, laid out as Task.Model.Runtime so that editors complete its name.

The first model of a task is its default, and so is the first runtime of a model.
"""

from tasklib.catalog.entry import ENTRIES
from tasklib.catalog.landmarks import FaceLandmarks, HandLandmarks, PoseLandmarks
from tasklib.catalog.pictures import (
    ImageClassification,
    ImageEmbedding,
    ImageSegmentation,
    InstanceSegmentation,
    ObjectDetection,
    SuperResolution,
)
from tasklib.catalog.sounds import AudioClassification, SpeechRecognition
from tasklib.catalog.texts import (
    EntityRecognition,
    NLClassification,
    QuestionAndAnswer,
    SentimentDetection,
    TextEmbedding,
)
from tasklib.core.enums import Task

__all__ = [
    "AudioClassification",
    "EntityRecognition",
    "FaceLandmarks",
    "HandLandmarks",
    "ImageClassification",
    "ImageEmbedding",
    "ImageSegmentation",
    "InstanceSegmentation",
    "NLClassification",
    "ObjectDetection",
    "PoseLandmarks",
    "QuestionAndAnswer",
    "SentimentDetection",
    "SpeechRecognition",
    "SuperResolution",
    "TextEmbedding",
]

# Models are listed in the order of `Task`, whichever file defines them. A task's own entries keep their order.
ENTRIES.sort(key=lambda entry: list(Task).index(entry.task))
