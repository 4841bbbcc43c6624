"""Reads the signature, recipe and metadata of an .onnx file."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from tasklib.core.content import Content
from tasklib.core.enums import Runtime
from tasklib.core.errors import ModelError
from tasklib.core.recipe import Recipe, ScoreRecipe, TextRecipe
from tasklib.core.tensors import Signature, TensorSpec
from tasklib.core.web_pages import is_web_page
from tasklib.formats import ultralytics
from tasklib.formats.endings import ends_in_logits
from tasklib.formats.model_file import ModelFile, parsing
from tasklib.formats.protobuf import Blob, Message
from tasklib.formats.schemas.onnx import (
    AttributeProto,
    FunctionProto,
    GraphProto,
    ModelProto,
    NodeProto,
    SparseTensorProto,
    StringStringEntryProto,
    TensorProto,
    TensorShapeProto,
    TensorShapeProtoDimension,
    TypeProto,
    TypeProtoTensor,
    ValueInfoProto,
)

_DATATYPES = (
    "UNDEFINED",
    "FP32",
    "UINT8",
    "INT8",
    "UINT16",
    "INT16",
    "INT32",
    "INT64",
    "BYTES",
    "BOOL",
    "FP16",
    "FP64",
    "UINT32",
    "UINT64",
    "COMPLEX64",
    "COMPLEX128",
    "BF16",
)
"""Our name for each value of TensorProto.DataType, in order."""
_CONTAINERS = {
    TypeProto.SEQUENCE_TYPE: "SEQUENCE",
    TypeProto.MAP_TYPE: "MAP",
    TypeProto.SPARSE_TENSOR_TYPE: "SPARSE",
    TypeProto.OPTIONAL_TYPE: "OPTIONAL",
}
_FIELDS_WITH_TENSORS: dict[type, dict[int, type]] = {
    ModelProto: {ModelProto.GRAPH: GraphProto, ModelProto.FUNCTIONS: FunctionProto},
    FunctionProto: {FunctionProto.NODE: NodeProto},
    GraphProto: {
        GraphProto.NODE: NodeProto,
        GraphProto.INITIALIZER: TensorProto,
        GraphProto.SPARSE_INITIALIZER: SparseTensorProto,
    },
    NodeProto: {NodeProto.ATTRIBUTE: AttributeProto},
    AttributeProto: {
        AttributeProto.T: TensorProto,
        AttributeProto.G: GraphProto,
        AttributeProto.TENSORS: TensorProto,
        AttributeProto.GRAPHS: GraphProto,
        AttributeProto.SPARSE_TENSOR: SparseTensorProto,
        AttributeProto.SPARSE_TENSORS: SparseTensorProto,
    },
    SparseTensorProto: {SparseTensorProto.VALUES: TensorProto, SparseTensorProto.INDICES: TensorProto},
}
"""For each kind of message, the fields that can lead to a tensor, and the kind of message that each holds."""
_IR_VERSION_KEY = 0x08
_IR_VERSION_LIMIT = 32
_FIRST_NODES_BYTES = 2**18


class GraphNode(NamedTuple):
    operator: str
    inputs: list[str]
    outputs: list[str]


class _ExternalData(NamedTuple):
    file: str
    end: int
    """The least length that the file must have for this tensor."""


def datatype(number: int) -> str:
    """Return our name for one of ONNX's data types."""
    return _DATATYPES[number] if 0 <= number < len(_DATATYPES) else f"TYPE{number}"


def is_onnx(data: Content) -> bool:
    # Protobuf has no magic number, but writers put the field ir_version first, and its value is small.
    start = bytes(data[:3])
    return len(start) == 3 and start[0] == _IR_VERSION_KEY and start[1] < _IR_VERSION_LIMIT


def read_onnx(name: str, data: Content) -> ModelFile:
    with parsing("the ONNX model"):
        model = Message(data)
        graph = model.child(ModelProto.GRAPH)
        signature = _signature(graph)
        metadata = _metadata(model)
        nodes_last_first = map(_graph_node, reversed(graph.blobs(GraphProto.NODE)))
        recipe = graph_recipe(data, signature, nodes_last_first, metadata)
        metadata = {key: text for key, text in metadata.items() if text}
        external_files = []
        # Reading every node is slow in a browser, and a model with external data must hold this key.
        if b"location" in data:
            external_files = sorted({piece.file for piece in _external_data(model, ModelProto)})
        return ModelFile(name, Runtime.ONNX, data, signature, recipe, metadata, external_files=tuple(external_files))


def quantizes_as_it_runs(data: Content) -> bool:
    """Whether it rounds its activations to 8 bits, as int8 transformers do. The nodes come before the weights."""
    return b"DynamicQuantizeLinear" in bytes(data[:_FIRST_NODES_BYTES])


def with_external_data(model: ModelFile, files: Mapping[str, Content]) -> ModelFile:
    """Return the model with the content of the files that it names."""
    with parsing("the ONNX model"):
        pieces = list(_external_data(Message(model.data), ModelProto))
    for name, content in files.items():
        if is_web_page(content):
            raise ModelError(f"its file of weights {name} is a web page. Check that the file is served.")
        expected = max(piece.end for piece in pieces if piece.file == name)
        if len(content) < expected:
            raise ModelError(f"its weights are cut off: {len(content)} of {expected} bytes. Get {name} again.")
    return replace(model, weights=tuple(files[name] for name in model.external_files))


def graph_recipe(
    data: Content, signature: Signature, nodes_last_first: Iterable[GraphNode], metadata: Mapping[str, str]
) -> Recipe:
    """Return the recipe that follows from a graph's operators and from the model's metadata."""
    operators = _operators_leading_to(signature.outputs[0].name, nodes_last_first)
    # Each operator of that name finds one scale for a whole tensor, and so for a whole batch.
    text = TextRecipe(batch_dependent=b"DynamicQuantize" in data or None)
    return Recipe(scores=ScoreRecipe(logits=ends_in_logits(operators)), text=text) | ultralytics.read_recipe(metadata)


def _operators_leading_to(tensor: str, nodes_last_first: Iterable[GraphNode]) -> Iterator[str]:
    """Yield the operators on the way back from a tensor, following the first input of each."""
    for node in nodes_last_first:
        if tensor in node.outputs:
            yield node.operator
            tensor = node.inputs[0]


def _signature(graph: Message) -> Signature:
    # Old files list their weights as inputs too.
    weights = {tensor.text(TensorProto.NAME) for tensor in graph.children(GraphProto.INITIALIZER)}
    inputs = [_tensor_spec(value) for value in graph.children(GraphProto.INPUT)]
    outputs = [_tensor_spec(value) for value in graph.children(GraphProto.OUTPUT)]
    return Signature(tuple(spec for spec in inputs if spec.name not in weights), tuple(outputs))


def _metadata(model: Message) -> dict[str, str]:
    producer = f"{model.text(ModelProto.PRODUCER_NAME)} {model.text(ModelProto.PRODUCER_VERSION)}"
    metadata = {"producer": producer.strip(), "description": model.text(ModelProto.DOC_STRING)}
    for entry in model.children(ModelProto.METADATA_PROPS):
        metadata[entry.text(StringStringEntryProto.KEY)] = entry.text(StringStringEntryProto.VALUE)
    return metadata


def _external_data(message: Message, kind: type) -> Iterator[_ExternalData]:
    """Yield where each tensor, anywhere inside the message, keeps its values, if that is in another file."""
    if kind is TensorProto:
        place = {
            entry.text(StringStringEntryProto.KEY): entry.text(StringStringEntryProto.VALUE)
            for entry in message.children(TensorProto.EXTERNAL_DATA)
        }
        if "location" in place:
            yield _ExternalData(place["location"], int(place.get("offset", 0)) + int(place.get("length", 1)))
        return
    for field, inner_kind in _FIELDS_WITH_TENSORS[kind].items():
        for inner in message.children(field):
            yield from _external_data(inner, inner_kind)


def _tensor_spec(value: Message) -> TensorSpec:
    name = value.text(ValueInfoProto.NAME)
    value_type = value.child(ValueInfoProto.TYPE)
    for field, container in _CONTAINERS.items():
        if value_type.has(field):
            return TensorSpec(name, container, None)
    tensor_type = value_type.child(TypeProto.TENSOR_TYPE)
    shape = None
    if tensor_type.has(TypeProtoTensor.SHAPE):
        dimensions = tensor_type.child(TypeProtoTensor.SHAPE).children(TensorShapeProto.DIM)
        shape = tuple(dimension.integer(TensorShapeProtoDimension.DIM_VALUE, default=-1) for dimension in dimensions)
    return TensorSpec(name, datatype(tensor_type.integer(TypeProtoTensor.ELEM_TYPE)), shape)


def _graph_node(blob: Blob) -> GraphNode:
    node = Message(blob)
    return GraphNode(node.text(NodeProto.OP_TYPE), node.texts(NodeProto.INPUT), node.texts(NodeProto.OUTPUT))
