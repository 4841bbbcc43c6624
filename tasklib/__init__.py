"""Ready-made ML tasks in three lines: in a page, a web worker or CPython.

model = await tasklib.ObjectDetection.CocoSsd.TFLite.load()
result = await model.predict("street.jpg", max_results=5)
"""

from tasklib.catalog import (
    ImageClassification,
    ImageSegmentation,
    NLClassification,
    ObjectDetection,
    SentimentDetection,
)
from tasklib.entry import Entry
from tasklib.enums import Runtime, Task
from tasklib.errors import BackendError, DownloadError, InputError, ModelError, TasklibError
from tasklib.formats.tensor_files import load_tensor
from tasklib.host.interface import Progress
from tasklib.model import Model
from tasklib.registry import list_models, load
from tasklib.results import (
    BoundingBox,
    Category,
    ClassificationResult,
    Color,
    DetectedObject,
    DetectionResult,
    SegmentationResult,
    Sentiment,
    SentimentResult,
)
from tasklib.runtimes.packages import dependency_packages
from tasklib.session import Outputs, Session, open_session
from tasklib.settings import configure
from tasklib.tensors import Signature, TensorSpec

__version__ = "0.1.0"

__all__ = [
    "BackendError",
    "BoundingBox",
    "Category",
    "ClassificationResult",
    "Color",
    "DetectedObject",
    "DetectionResult",
    "DownloadError",
    "Entry",
    "ImageClassification",
    "ImageSegmentation",
    "InputError",
    "Model",
    "ModelError",
    "NLClassification",
    "ObjectDetection",
    "Outputs",
    "Progress",
    "Runtime",
    "SegmentationResult",
    "Sentiment",
    "SentimentDetection",
    "SentimentResult",
    "Session",
    "Signature",
    "Task",
    "TasklibError",
    "TensorSpec",
    "configure",
    "dependency_packages",
    "list_models",
    "load",
    "load_tensor",
    "open_session",
]
