"""Reads the graph of a .tflite file: its signature and its operators."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from tasklib.core.content import Content
from tasklib.core.tensors import Quantization, Shape, Signature, TensorSpec
from tasklib.formats.flatbuffer import Node
from tasklib.formats.schemas.tflite import (
    Buffer,
    BuiltinOperator,
    Metadata,
    Model,
    Operator,
    OperatorCode,
    QuantizationParameters,
    SignatureDef,
    SubGraph,
    Tensor,
    TensorMap,
    TensorType,
)

_DATATYPES = (
    "FP32",
    "FP16",
    "INT32",
    "UINT8",
    "INT64",
    "BYTES",
    "BOOL",
    "INT16",
    "COMPLEX64",
    "INT8",
    "FP64",
    "COMPLEX128",
    "UINT64",
    "RESOURCE",
    "VARIANT",
    "UINT32",
    "UINT16",
    "INT4",
    "BF16",
)
"""Our name for each value of TensorType, in order."""
_BUILTIN_NAMES = {code: name for name, code in vars(BuiltinOperator).items() if name.isupper()}
_DETECTION_OPERATOR = "TFLite_Detection_PostProcess"


class _DetectionOperator(NamedTuple):
    options: dict[str, Any]
    outputs: list[int]


class Graph:
    """The subgraph behind the model's first signature."""

    def __init__(self, data: Content) -> None:
        self.data = data
        self.model = Node.root(data)
        signature_defs = self.model.children(Model.SIGNATURE_DEFS)
        self._signature_def = signature_defs[0] if signature_defs else None
        self.index = self._signature_def.number(SignatureDef.SUBGRAPH_INDEX, "<u4") if self._signature_def else 0
        self.subgraph = self.model.child_at(Model.SUBGRAPHS, self.index)
        self.inputs: list[int] = self.subgraph.array(SubGraph.INPUTS, "<i4").tolist()
        self.outputs: list[int] = self.subgraph.array(SubGraph.OUTPUTS, "<i4").tolist()

    @cached_property
    def signature(self) -> Signature:
        return Signature(self._specs(self.inputs, SignatureDef.INPUTS), self._specs(self.outputs, SignatureDef.OUTPUTS))

    @property
    def custom_operators(self) -> list[str]:
        names = [code.text(OperatorCode.CUSTOM_CODE) for code in self.model.children(Model.OPERATOR_CODES)]
        return [name for name in names if name]

    def attachment(self, name: str) -> bytes | None:
        """Return one of the named blobs that tools store beside the graph, or None if there is none of that name."""
        for entry in self.model.children(Model.METADATA):
            if entry.text(Metadata.NAME) == name:
                buffer = self.model.child_at(Model.BUFFERS, entry.number(Metadata.BUFFER, "<u4"))
                start, size = buffer.number(Buffer.OFFSET, "<u8"), buffer.number(Buffer.SIZE, "<u8")
                if size:  # A large model keeps its buffers after the flatbuffer.
                    return bytes(self.data[start : start + size])
                return buffer.array(Buffer.DATA, "u1").tobytes()
        return None

    def last_operators(self) -> Iterator[str]:
        """Yield the operators on the way back from the first output, following the first input of each."""
        tensor = self.outputs[0]
        for kind, operator in reversed(self._operators):
            if tensor in operator.array(Operator.OUTPUTS, "<i4"):
                yield kind
                tensor = operator.array(Operator.INPUTS, "<i4")[0]

    def operators_behind(self, tensors: Iterable[int]) -> list[int]:
        """Return the indices of the operators that these tensors are computed by, in the order in which they run."""
        needed, indices = set(tensors), []
        for index, (_, operator) in reversed(list(enumerate(self._operators))):
            if needed.intersection(operator.array(Operator.OUTPUTS, "<i4").tolist()):
                needed.update(operator.array(Operator.INPUTS, "<i4").tolist())
                indices.append(index)
        return indices[::-1]

    def detection_order(self) -> tuple[int, ...] | None:
        """Return which outputs are the boxes, classes, scores and count of the detection operator."""
        if len(self.detection_shapes) != 4 or not set(self.detection_shapes) <= set(self.outputs):
            return None
        return tuple(map(self.outputs.index, self.detection_shapes))

    @cached_property
    def detection_shapes(self) -> dict[int, Shape]:
        """The shapes of the detection operator's outputs, by tensor. Files omit them, but its options imply them."""
        if not self._detection:
            return {}
        options, results = self._detection
        count = int(options["max_detections"]) * int(options.get("max_classes_per_detection", 1))
        return dict(zip(results, [(1, count, 4), (1, count), (1, count), (1,)], strict=True))

    def detection_class_count(self) -> int | None:
        """Return how many classes the detection operator has. It leaves the background out, and counts from 0."""
        return int(self._detection.options["num_classes"]) if self._detection else None

    @cached_property
    def _detection(self) -> _DetectionOperator | None:
        for kind, operator in self._operators:
            if kind == _DETECTION_OPERATOR:
                from flatbuffers import flexbuffers  # It is large, and few models need it.

                options = flexbuffers.Loads(operator.array(Operator.CUSTOM_OPTIONS, "u1").tobytes())
                return _DetectionOperator(options, operator.array(Operator.OUTPUTS, "<i4").tolist())
        return None

    @cached_property
    def _operators(self) -> list[tuple[str, Node]]:
        """Each operator of the subgraph, in order, with its name."""
        names = [_operator_name(code) for code in self.model.children(Model.OPERATOR_CODES)]
        operators = self.subgraph.children(SubGraph.OPERATORS)
        return [(names[operator.number(Operator.OPCODE_INDEX, "<u4")], operator) for operator in operators]

    def _specs(self, indices: list[int], signature_field: int) -> tuple[TensorSpec, ...]:
        entries = self._signature_def.children(signature_field) if self._signature_def else []
        names = {entry.number(TensorMap.TENSOR_INDEX, "<u4"): entry.text(TensorMap.NAME) for entry in entries}
        return tuple(self._spec(index, names.get(index)) for index in indices)

    def _spec(self, index: int, exported_name: str | None) -> TensorSpec:
        tensor = self.subgraph.child_at(SubGraph.TENSORS, index)
        kind = tensor.number(Tensor.TYPE, "u1")
        shape = tensor.array(Tensor.SHAPE_SIGNATURE, "<i4").tolist() or tensor.array(Tensor.SHAPE, "<i4").tolist()
        return TensorSpec(
            name=exported_name or tensor.text(Tensor.NAME),
            datatype=_DATATYPES[kind] if kind < len(_DATATYPES) else f"TYPE{kind}",
            shape=self.detection_shapes.get(index, tuple(shape)),
            quantization=_quantization(tensor),
        )


def _operator_name(code: Node) -> str:
    """Return the name of an OperatorCode, or "" for a built-in operator that tasklib has no need to know."""
    if custom_name := code.text(OperatorCode.CUSTOM_CODE):
        return custom_name
    # Old files fill only the deprecated field, and codes from 127 on fit only in the other.
    builtin = max(
        code.number(OperatorCode.DEPRECATED_BUILTIN_CODE, "i1"), code.number(OperatorCode.BUILTIN_CODE, "<i4")
    )
    return _BUILTIN_NAMES.get(builtin, "")


def _quantization(tensor: Node) -> Quantization | None:
    parameters = tensor.child(Tensor.QUANTIZATION)
    if parameters is None or tensor.number(Tensor.TYPE, "u1") == TensorType.FLOAT32:
        return None
    scales = parameters.array(QuantizationParameters.SCALE, "<f4").tolist()
    zero_points = parameters.array(QuantizationParameters.ZERO_POINT, "<i8").tolist()
    if len(scales) != 1 or scales[0] == 0:
        return None
    return Quantization(scales[0], zero_points[0])
