"""Ready-made ML tasks in three lines: in a page, a web worker or CPython.

model = await tasklib.ObjectDetection.CocoSsd.TFLite.load()
result = await model.predict("street.jpg", max_results=5)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tasklib import sync as sync
    from tasklib.api.cache import clear_cache, list_cache
    from tasklib.api.drawing import Drawing, draw
    from tasklib.api.index import Index
    from tasklib.api.model import Model
    from tasklib.api.registry import list_models, load
    from tasklib.api.session import Outputs, Session, open_session
    from tasklib.api.stream import Frame
    from tasklib.api.tensors import load_tensor
    from tasklib.catalog import (
        AudioClassification,
        EntityRecognition,
        FaceLandmarks,
        HandLandmarks,
        ImageClassification,
        ImageEmbedding,
        ImageSegmentation,
        InstanceSegmentation,
        NLClassification,
        ObjectDetection,
        PoseLandmarks,
        QuestionAndAnswer,
        SentimentDetection,
        SpeechRecognition,
        SuperResolution,
        TextEmbedding,
    )
    from tasklib.catalog.entry import Entry
    from tasklib.core.enums import Runtime, Task
    from tasklib.core.errors import BackendError, DownloadError, InputError, ModelError, TasklibError
    from tasklib.core.settings import configure
    from tasklib.core.tensors import Quantization, Signature, TensorSpec
    from tasklib.host.interface import CachedFile, Progress
    from tasklib.results import (
        Answer,
        AnswerResult,
        AudioClassificationResult,
        AudioSegment,
        BoundingBox,
        Category,
        ClassificationResult,
        Color,
        DetectedObject,
        DetectionResult,
        EmbeddingResult,
        Entity,
        EntityResult,
        InstanceSegmentationResult,
        LandmarkObject,
        LandmarkResult,
        Mask,
        Match,
        PictureSize,
        Result,
        SearchResult,
        SegmentationResult,
        SegmentedObject,
        Sentiment,
        SentimentResult,
        SpeechResult,
        SpeechSegment,
        SuperResolutionResult,
    )
    from tasklib.runtimes.packages import dependency_packages

__version__ = "0.2.0"

__all__ = [
    "Answer",
    "AnswerResult",
    "AudioClassification",
    "AudioClassificationResult",
    "AudioSegment",
    "BackendError",
    "BoundingBox",
    "CachedFile",
    "Category",
    "ClassificationResult",
    "Color",
    "DetectedObject",
    "DetectionResult",
    "DownloadError",
    "Drawing",
    "EmbeddingResult",
    "Entity",
    "EntityRecognition",
    "EntityResult",
    "Entry",
    "FaceLandmarks",
    "Frame",
    "HandLandmarks",
    "ImageClassification",
    "ImageEmbedding",
    "ImageSegmentation",
    "Index",
    "InputError",
    "InstanceSegmentation",
    "InstanceSegmentationResult",
    "LandmarkObject",
    "LandmarkResult",
    "Mask",
    "Match",
    "Model",
    "ModelError",
    "NLClassification",
    "ObjectDetection",
    "Outputs",
    "PictureSize",
    "PoseLandmarks",
    "Progress",
    "Quantization",
    "QuestionAndAnswer",
    "Result",
    "Runtime",
    "SearchResult",
    "SegmentationResult",
    "SegmentedObject",
    "Sentiment",
    "SentimentDetection",
    "SentimentResult",
    "Session",
    "Signature",
    "SpeechRecognition",
    "SpeechResult",
    "SpeechSegment",
    "SuperResolution",
    "SuperResolutionResult",
    "Task",
    "TasklibError",
    "TensorSpec",
    "TextEmbedding",
    "clear_cache",
    "configure",
    "dependency_packages",
    "draw",
    "list_cache",
    "list_models",
    "load",
    "load_tensor",
    "open_session",
]

_MODULES = (
    "core.errors",
    "core.enums",
    "core.settings",
    "core.tensors",
    "results",
    "host.interface",
    "api.cache",
    "api.drawing",
    "api.tensors",
    "runtimes.packages",
    "api.session",
    "api.model",
    "api.index",
    "catalog.entry",
    "catalog",
    "api.registry",
)
"""The modules that define those names, lightest first. A name's first use imports no more of them than it needs."""

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name == "sync":
            return import_module(f"{__name__}.sync")
        for module in _MODULES if name in __all__ else ():
            names = vars(import_module(f"{__name__}.{module}"))
            if name in names:
                globals()[name] = names[name]
                return names[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
