"""Reads the signature, recipe and metadata of an .ort file, which is onnxruntime's own form of an ONNX model."""

from tasklib.core.content import Content
from tasklib.core.enums import Runtime
from tasklib.core.tensors import Signature, TensorSpec
from tasklib.formats.flatbuffer import Node, file_identifier
from tasklib.formats.model_file import ModelFile, parsing
from tasklib.formats.onnx import GraphNode, datatype, graph_recipe
from tasklib.formats.schemas import ort as schema


def is_ort(data: Content) -> bool:
    return file_identifier(data) == b"ORTM"


def read_ort(name: str, data: Content) -> ModelFile:
    with parsing("the ONNX model"):
        model = Node.root(data).required(schema.InferenceSession.MODEL)
        graph = model.required(schema.Model.GRAPH)
        signature = _signature(graph)
        metadata = {
            entry.text(schema.StringStringEntry.KEY): entry.text(schema.StringStringEntry.VALUE)
            for entry in model.children(schema.Model.METADATA_PROPS)
        }
        nodes_last_first = map(_graph_node, reversed(graph.children(schema.Graph.NODES)))
        recipe = graph_recipe(data, signature, nodes_last_first, metadata)
        return ModelFile(name, Runtime.ONNX, data, signature, recipe, metadata)


def _signature(graph: Node) -> Signature:
    values = {value.text(schema.ValueInfo.NAME): value for value in graph.children(schema.Graph.NODE_ARGS)}
    weights = {tensor.text(schema.Tensor.NAME) for tensor in graph.children(schema.Graph.INITIALIZERS)}
    inputs = [_tensor_spec(values[name]) for name in graph.texts(schema.Graph.INPUTS)]
    outputs = [_tensor_spec(values[name]) for name in graph.texts(schema.Graph.OUTPUTS)]
    return Signature(tuple(spec for spec in inputs if spec.name not in weights), tuple(outputs))


def _tensor_spec(value: Node) -> TensorSpec:
    name = value.text(schema.ValueInfo.NAME)
    type_info = value.required(schema.ValueInfo.TYPE)
    kind = type_info.number(schema.TypeInfo.VALUE_TYPE, "u1")
    if kind == schema.TypeInfoValue.SEQUENCE_TYPE:
        return TensorSpec(name, "SEQUENCE", None)
    if kind != schema.TypeInfoValue.TENSOR_TYPE:
        return TensorSpec(name, "MAP", None)
    tensor_type = type_info.required(schema.TypeInfo.VALUE)
    element_type = datatype(tensor_type.number(schema.TensorTypeAndShape.ELEM_TYPE, "<i4"))
    shape = tensor_type.child(schema.TensorTypeAndShape.SHAPE)
    if shape is None:
        return TensorSpec(name, element_type, None)
    return TensorSpec(name, element_type, tuple(map(_dimension_size, shape.children(schema.Shape.DIM))))


def _dimension_size(dimension: Node) -> int:
    """Return a dimension's size, or -1 if it is free."""
    value = dimension.child(schema.Dimension.VALUE)
    if value is None or value.number(schema.DimensionValue.DIM_TYPE, "u1") != schema.DimensionValueType.VALUE:
        return -1
    return int(value.number(schema.DimensionValue.DIM_VALUE, "<i8"))


def _graph_node(node: Node) -> GraphNode:
    # An operator from onnxruntime's own domain may have an activation fused into it, and still be called Conv.
    operator = "" if node.text(schema.Node.DOMAIN) else node.text(schema.Node.OP_TYPE)
    return GraphNode(operator, node.texts(schema.Node.INPUTS), node.texts(schema.Node.OUTPUTS))
