"""What `predict` returns. One type per task, whatever the runtime."""

from tasklib.results.base import Result
from tasklib.results.boxes import BoundingBox, PictureSize
from tasklib.results.classes import Category, ClassificationResult, EmbeddingResult, Match, SearchResult
from tasklib.results.objects import (
    DetectedObject,
    DetectionResult,
    InstanceSegmentationResult,
    LandmarkObject,
    LandmarkResult,
    Mask,
    SegmentedObject,
)
from tasklib.results.pictures import Color, SegmentationResult, SuperResolutionResult
from tasklib.results.sounds import AudioClassificationResult, AudioSegment, SpeechResult, SpeechSegment
from tasklib.results.texts import Answer, AnswerResult, Entity, EntityResult, Sentiment, SentimentResult

__all__ = [
    "Answer",
    "AnswerResult",
    "AudioClassificationResult",
    "AudioSegment",
    "BoundingBox",
    "Category",
    "ClassificationResult",
    "Color",
    "DetectedObject",
    "DetectionResult",
    "EmbeddingResult",
    "Entity",
    "EntityResult",
    "InstanceSegmentationResult",
    "LandmarkObject",
    "LandmarkResult",
    "Mask",
    "Match",
    "PictureSize",
    "Result",
    "SearchResult",
    "SegmentationResult",
    "SegmentedObject",
    "Sentiment",
    "SentimentResult",
    "SpeechResult",
    "SpeechSegment",
    "SuperResolutionResult",
]
