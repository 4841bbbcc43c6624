"""Field numbers and codes from TFLite's metadata_schema.fbs.

`ObjectDetectorOptions` and the tables after it are from MediaPipe's object_detector_metadata_schema.fbs.
"""


class ModelMetadata:
    NAME = 0
    DESCRIPTION = 1
    VERSION = 2
    SUBGRAPH_METADATA = 3
    AUTHOR = 4
    LICENSE = 5


class SubGraphMetadata:
    INPUT_TENSOR_METADATA = 2
    OUTPUT_TENSOR_METADATA = 3
    INPUT_PROCESS_UNITS = 5
    CUSTOM_METADATA = 9


class CustomMetadata:
    NAME = 0
    DATA = 1


class TensorMetadata:
    NAME = 0
    CONTENT = 3
    PROCESS_UNITS = 4
    ASSOCIATED_FILES = 6


class AssociatedFile:
    NAME = 0
    TYPE = 2


class AssociatedFileType:
    TENSOR_AXIS_LABELS = 2
    TENSOR_VALUE_LABELS = 3
    TENSOR_AXIS_SCORE_CALIBRATION = 4


class Content:
    CONTENT_PROPERTIES_TYPE = 0
    CONTENT_PROPERTIES = 1


class ContentProperties:
    BOUNDING_BOX_PROPERTIES = 3
    AUDIO_PROPERTIES = 4


class AudioProperties:
    SAMPLE_RATE = 0
    CHANNELS = 1


class BoundingBoxProperties:
    INDEX = 0
    TYPE = 1
    COORDINATE_TYPE = 2


class CoordinateType:
    PIXEL = 1


class ProcessUnit:
    OPTIONS_TYPE = 0
    OPTIONS = 1


class ProcessUnitOptions:
    NORMALIZATION_OPTIONS = 1
    SCORE_CALIBRATION_OPTIONS = 2
    SCORE_THRESHOLDING_OPTIONS = 3
    BERT_TOKENIZER_OPTIONS = 4
    SENTENCE_PIECE_TOKENIZER_OPTIONS = 5
    REGEX_TOKENIZER_OPTIONS = 6


class NormalizationOptions:
    MEAN = 0
    STD = 1


class ScoreCalibrationOptions:
    SCORE_TRANSFORMATION = 0
    DEFAULT_SCORE = 1


class ScoreThresholdingOptions:
    GLOBAL_SCORE_THRESHOLD = 0


class BertTokenizerOptions:
    VOCAB_FILE = 0


class RegexTokenizerOptions:
    DELIM_REGEX_PATTERN = 0
    VOCAB_FILE = 1


class ObjectDetectorOptions:
    SSD_ANCHORS_OPTIONS = 1
    TENSORS_DECODING_OPTIONS = 2


class SsdAnchorsOptions:
    FIXED_ANCHORS_SCHEMA = 0


class FixedAnchorsSchema:
    ANCHORS = 0


class FixedAnchor:
    X_CENTER = 0
    Y_CENTER = 1
    WIDTH = 2
    HEIGHT = 3


class TensorsDecodingOptions:
    X_SCALE = 6
    Y_SCALE = 7
    W_SCALE = 8
    H_SCALE = 9
    APPLY_EXPONENTIAL_ON_BOX_SIZE = 10
    SIGMOID_SCORE = 11
