"""Writes a new .tflite file: its tables, and after them its constants, which may come a piece at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tasklib.core.content import Content
from tasklib.core.errors import ModelError
from tasklib.core.tensors import Shape
from tasklib.formats.flatbuffer import POINTER_SIZE
from tasklib.formats.flatbuffer_writing import ALIGNMENT, Fields, Writer
from tasklib.formats.schemas import tflite as schema

_MOST_BYTES = 2**31 - 2**24
"""A flatbuffer's pointers reach 2 GB."""
_TYPES = {"float32": schema.TensorType.FLOAT32, "int32": schema.TensorType.INT32, "int8": schema.TensorType.INT8}


class _Kind(NamedTuple):
    """A built-in operator's numbers in schema.fbs."""

    code: int
    options_type: int = 0
    options: Mapping[str, tuple[int, str]] = {}
    """The field number and the type of each."""
    version: int = 1


_ACTIVATION = {"activation": (0, "i1")}
_STRIDES = {"valid": (0, "i1"), "stride_w": (1, "i4"), "stride_h": (2, "i4")}
_KINDS = {
    "ADD": _Kind(0, 11, _ACTIVATION),
    "CONCATENATION": _Kind(2, 10, {"axis": (0, "i4")}),
    "CONV_2D": _Kind(3, 1, _STRIDES | {"activation": (3, "i1")}),
    "FULLY_CONNECTED": _Kind(9, 8, _ACTIVATION | {"asymmetric_quantize_inputs": (3, "u1")}, version=12),
    "LOGISTIC": _Kind(14),
    "MAX_POOL_2D": _Kind(17, 5, _STRIDES | {"width": (3, "i4"), "height": (4, "i4")}),
    "MUL": _Kind(18, 21),
    "RELU": _Kind(19),
    "RESHAPE": _Kind(22),
    "SOFTMAX": _Kind(25, 9, {"beta": (0, "f4")}),
    "TANH": _Kind(28),
    "PAD": _Kind(34),
    "GATHER": _Kind(36, 23, {"axis": (0, "i4")}),
    "TRANSPOSE": _Kind(39),
    "MEAN": _Kind(40, 27, {"keep_dims": (0, "u1")}),
    "SUB": _Kind(41, 28),
    "DIV": _Kind(42, 29),
    "CAST": _Kind(53),
    "SLICE": _Kind(65),
    "SIN": _Kind(66),
    "SUM": _Kind(74, 27, {"keep_dims": (0, "u1")}),
    "RSQRT": _Kind(76),
    "REDUCE_MAX": _Kind(82, 27, {"keep_dims": (0, "u1")}),
    "BATCH_MATMUL": _Kind(126, 101, {"adj_y": (1, "u1")}),
    "CUMSUM": _Kind(128, 102),
    "GELU": _Kind(150, 116, {"approximate": (0, "u1")}),
}


@dataclass(eq=False)
class Vector:
    """Numbers that lie after the tables. Their place is known before they are."""

    length: int
    """As the flatbuffer counts it: in bytes for a buffer, and in numbers for scales."""
    size: int
    pieces: list[Content] = field(default_factory=list)


class Tensor(NamedTuple):
    shape: Shape
    """With -1 for a free size."""
    dtype: str = "float32"
    data: Vector | None = None
    scales: Vector | None = None
    """One for each row of int8 weights."""


class Operator(NamedTuple):
    kind: str
    inputs: Sequence[int]
    output: int
    options: Mapping[str, float]


@dataclass
class NewModel:
    tensors: list[Tensor] = field(default_factory=list)
    operators: list[Operator] = field(default_factory=list)
    inputs: dict[str, int] = field(default_factory=dict)
    outputs: dict[str, int] = field(default_factory=dict)

    @property
    def vectors(self) -> list[Vector]:
        return [vector for tensor in self.tensors for vector in (tensor.data, tensor.scales) if vector]

    def check_size(self) -> None:
        if (size := sum(vector.size + ALIGNMENT for vector in self.vectors)) > _MOST_BYTES:
            raise ModelError(f"it would take {size / 1e9:.1f} GB, and a TFLite model may take 2 GB.")


def written(model: NewModel, attachments: Mapping[str, bytes]) -> list[Content]:
    """Return the pieces of the file. Every vector must have all of its own by now."""
    pieces: list[Content] = []
    places, end = {}, 0
    for vector in model.vectors:
        padding = -(end + POINTER_SIZE) % ALIGNMENT
        places[vector] = -(end + padding)  # The writer counts backwards from its own end.
        pieces += [bytes(padding) + vector.length.to_bytes(POINTER_SIZE, "little"), *vector.pieces]
        end += padding + POINTER_SIZE + vector.size
    return [_tables(model, places, attachments), *pieces, bytes(ALIGNMENT)]  # XNNPACK reads a little past a vector.


def _tables(model: NewModel, places: Mapping[Vector, int], attachments: Mapping[str, bytes]) -> bytes:
    writer = Writer()
    buffers, metadata = [writer.table({})], []
    for name, content in attachments.items():
        buffers.append(writer.table({schema.Buffer.DATA: writer.numbers(np.frombuffer(content, np.uint8))}))
        entry: Fields = {schema.Metadata.NAME: writer.text(name), schema.Metadata.BUFFER: np.uint32(len(buffers) - 1)}
        metadata.append(writer.table(entry))

    names = {index: name for name, index in (model.inputs | model.outputs).items()}
    row_counts = {tensor.scales.length for tensor in model.tensors if tensor.scales}
    zero_points = {count: writer.numbers(np.zeros(count, "<i8")) for count in sorted(row_counts)}
    tensors = []
    for index, tensor in enumerate(model.tensors):
        fields: dict[int, int | np.generic] = {
            schema.Tensor.SHAPE: writer.integers(list(map(abs, tensor.shape))),
            schema.Tensor.TYPE: np.int8(_TYPES[tensor.dtype]),
        }
        if index in names:
            fields[schema.Tensor.NAME] = writer.text(names[index])
        if -1 in tensor.shape:
            fields[schema.Tensor.SHAPE_SIGNATURE] = writer.integers(tensor.shape)
        if tensor.data:
            fields[schema.Tensor.BUFFER] = np.uint32(len(buffers))
            buffers.append(writer.table({schema.Buffer.DATA: places[tensor.data]}))
        if tensor.scales:
            fields[schema.Tensor.QUANTIZATION] = writer.table(
                {
                    schema.QuantizationParameters.SCALE: places[tensor.scales],
                    schema.QuantizationParameters.ZERO_POINT: zero_points[tensor.scales.length],
                }
            )
        tensors.append(writer.table(fields))

    kinds = sorted({operator.kind for operator in model.operators})
    subgraph = {
        schema.SubGraph.TENSORS: writer.tables(tensors),
        schema.SubGraph.INPUTS: writer.integers(list(model.inputs.values())),
        schema.SubGraph.OUTPUTS: writer.integers(list(model.outputs.values())),
        schema.SubGraph.OPERATORS: writer.tables(
            [_operator(writer, it, kinds.index(it.kind)) for it in model.operators]
        ),
    }
    root: Fields = {
        schema.Model.VERSION: np.uint32(schema.SCHEMA_VERSION),
        schema.Model.OPERATOR_CODES: writer.tables([_code(writer, _KINDS[kind]) for kind in kinds]),
        schema.Model.SUBGRAPHS: writer.tables([writer.table(subgraph)]),
        schema.Model.BUFFERS: writer.tables(buffers),
        schema.Model.METADATA: writer.tables(metadata),
    }
    return bytes(writer.finish(root))


def _operator(writer: Writer, operator: Operator, code_index: int) -> int:
    kind = _KINDS[operator.kind]
    fields: dict[int, int | np.generic] = {
        schema.Operator.OPCODE_INDEX: np.uint32(code_index),
        schema.Operator.INPUTS: writer.integers(operator.inputs),
        schema.Operator.OUTPUTS: writer.integers([operator.output]),
    }
    if kind.options_type:
        typed = [(*kind.options[name], value) for name, value in operator.options.items()]
        options = {number: np.dtype(dtype).type(value) for number, dtype, value in typed}
        fields[schema.Operator.BUILTIN_OPTIONS_TYPE] = np.uint8(kind.options_type)
        fields[schema.Operator.BUILTIN_OPTIONS] = writer.table(options)
    return writer.table(fields)


def _code(writer: Writer, kind: _Kind) -> int:
    fields: Fields = {
        schema.OperatorCode.DEPRECATED_BUILTIN_CODE: np.int8(min(kind.code, schema.LAST_OLD_CODE)),
        schema.OperatorCode.VERSION: np.int32(kind.version),
        schema.OperatorCode.BUILTIN_CODE: np.int32(kind.code),
    }
    return writer.table(fields)
