"""The built-in models that take a sound."""

from tasklib.catalog.entry import Entry, Variant, index
from tasklib.catalog.publishers import OWN_MODEL, TASK_LIBRARY, mediapipe_variant, single_variant
from tasklib.core.enums import Task
from tasklib.loading.sources import Source
from tasklib.results import AudioClassificationResult, SpeechResult

_WHISPER = "hf:Xenova/whisper-tiny.en@79fb389fc764e7c395bd330e9531d9d32ada7049"
_WHISPER_ENCODER = Source(
    _WHISPER, "8cc3c6f8563d1b3fbd2c5af9f64c2bed8b020bc593c402d1ef53b9f08fbf1b90", "onnx/encoder_model_quantized.onnx"
)
_WHISPER_DECODER = Source(
    _WHISPER,
    "dbb2e063b7fbc41d9803b9698f93ecb035c50cbb3fb87b56cb131e4a5eb99059",
    "onnx/decoder_model_merged_quantized.onnx",
)


@index(Task.AUDIO_CLASSIFICATION)
class AudioClassification:
    """What is this a sound of?"""

    class YAMNet:
        TFLite = Entry[AudioClassificationResult](
            "YAMNet: 521 classes of AudioSet, for each 0.975 seconds",
            single_variant(
                *mediapipe_variant(
                    "audio_classifier/yamnet/float32/1/yamnet.tflite",
                    "AudioClassifier-YAMNet",
                    "fcd63e19bd0a7a0d3d8c9c070af1898f7dd29675",
                    "yamnet.tflite",
                    "4d8b4a53282dc83ef04e3e7dbc4fbc98082e34e44ed798e16c3a0cdd4c584faf",
                ).mirrors,
                Source(
                    f"{TASK_LIBRARY}/audio/yamnet_audio_classifier_with_metadata.tflite",
                    "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de",
                ),
            ),
            megabytes=4.1,
        )

    class CustomModel:
        TFLite = ONNX = Remote = Entry[AudioClassificationResult](OWN_MODEL)


@index(Task.SPEECH_RECOGNITION)
class SpeechRecognition:
    """What is said, and when?"""

    class Whisper:
        ONNX = Entry[SpeechResult](
            "Whisper tiny, in English",
            [Variant([_WHISPER_ENCODER], parts={"decoder": _WHISPER_DECODER})],
            megabytes=43,
        )

    class CustomModel:
        ONNX = Entry[SpeechResult](OWN_MODEL)
