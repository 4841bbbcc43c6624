"""Field numbers and codes from schema.fbs, the schema of a .tflite file."""

FILE_IDENTIFIER = b"TFL3"
SCHEMA_VERSION = 3
LAST_OLD_CODE = 127
BUILT_MARK = "tasklib built"
"""The name of the attachment that a model has if tasklib built it. It holds the version of that format."""


class Model:
    VERSION = 0
    OPERATOR_CODES = 1
    SUBGRAPHS = 2
    BUFFERS = 4
    METADATA = 6
    SIGNATURE_DEFS = 7


class Buffer:
    DATA = 0
    OFFSET = 1
    SIZE = 2


class Metadata:
    NAME = 0
    BUFFER = 1


class SignatureDef:
    INPUTS = 0
    OUTPUTS = 1
    SIGNATURE_KEY = 2
    SUBGRAPH_INDEX = 4


class TensorMap:
    NAME = 0
    TENSOR_INDEX = 1


class SubGraph:
    TENSORS = 0
    INPUTS = 1
    OUTPUTS = 2
    OPERATORS = 3


class Tensor:
    SHAPE = 0
    TYPE = 1
    BUFFER = 2
    NAME = 3
    QUANTIZATION = 4
    SHAPE_SIGNATURE = 7


class TensorType:
    FLOAT32 = 0
    INT32 = 2
    BOOL = 6
    INT8 = 9


class QuantizationParameters:
    SCALE = 2
    ZERO_POINT = 3


class Operator:
    OPCODE_INDEX = 0
    INPUTS = 1
    OUTPUTS = 2
    BUILTIN_OPTIONS_TYPE = 3
    BUILTIN_OPTIONS = 4
    CUSTOM_OPTIONS = 5


class OperatorCode:
    DEPRECATED_BUILTIN_CODE = 0
    CUSTOM_CODE = 1
    VERSION = 2
    BUILTIN_CODE = 3


class BuiltinOperator:
    ADD = 0
    CONV_2D = 3
    DEQUANTIZE = 6
    FULLY_CONNECTED = 9
    LOGISTIC = 14
    RESHAPE = 22
    RESIZE_BILINEAR = 23
    SOFTMAX = 25
    TRANSPOSE = 39
    SQUEEZE = 43
    LOG_SOFTMAX = 50
    MAXIMUM = 55
    SELECT = 64
    TRANSPOSE_CONV = 67
    EXPAND_DIMS = 70
    SHAPE = 77
    RESIZE_NEAREST_NEIGHBOR = 97
    QUANTIZE = 114
    BROADCAST_TO = 130


class BuiltinOptions:
    SHAPE_OPTIONS = 55


class ShapeOptions:
    OUT_TYPE = 0
