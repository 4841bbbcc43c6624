"""Rewrites the shapes and the outputs of a .tflite file.

LiteRT.js takes every size from the file, and cannot report one. Both engines run every operator that the file lists.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from tasklib.core.content import Content
from tasklib.core.tensors import Array, Shape, TensorSpec
from tasklib.formats.flatbuffer import Node
from tasklib.formats.flatbuffer_writing import Fields, Writer
from tasklib.formats.schemas.tflite import (
    LAST_OLD_CODE,
    SCHEMA_VERSION,
    Buffer,
    BuiltinOperator,
    BuiltinOptions,
    Model,
    Operator,
    OperatorCode,
    ShapeOptions,
    SignatureDef,
    SubGraph,
    Tensor,
    TensorMap,
    TensorType,
)
from tasklib.formats.tflite_graph import Graph


def edited(graph: Graph, shapes: Mapping[int, Shape], *, outputs: bool = True, measures: bool = False) -> list[Content]:
    """Return the pieces of a file in which some tensors have other shapes: new tables, and then the old file.

    Args:
        graph: The model.
        shapes: The new shapes, by the index of the tensor.
        outputs: Whether it keeps the model's own outputs.
        measures: Whether to add, for each output, another that gives its real shape. `measure_of` names it.
    """
    editor = _Editor(graph)
    for index, shape in shapes.items():
        editor.reshape(index, shape)
    own_outputs = list(zip(graph.signature.outputs, graph.outputs, strict=True))
    new_outputs = {}
    if outputs:
        new_outputs = {spec.name: index for spec, index in own_outputs}
    if measures:
        new_outputs |= editor.add_measures(own_outputs)
    return [editor.finish(new_outputs), graph.data]


def pruned(graph: Graph, wanted: Sequence[int]) -> list[Content]:
    """Return the pieces of a file that has only the outputs at these indices, and only the operators that they need."""
    outputs = {graph.signature.outputs[index].name: graph.outputs[index] for index in wanted}
    editor = _Editor(graph)
    editor.keep_operators(graph.operators_behind(outputs.values()))
    return [editor.finish(outputs), graph.data]


def guarded(graph: Graph) -> list[Content]:
    """Return the pieces of a file whose outputs cannot outgrow their declared shapes: a run fails instead."""
    editor = _Editor(graph)
    outputs = zip(graph.signature.outputs, graph.outputs, strict=True)
    return [editor.finish({spec.name: editor.add_guard(spec, index) for spec, index in outputs}), graph.data]


def measure_of(output: str) -> str:
    """Return the name of the added output that gives the real shape of `output`."""
    return f"shape of {output}"


class _Editor:
    """Changes a graph's lists of tensors, operators and operator codes. Each item is the offset of a table."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._writer = Writer()
        self._tensors = self._writer.old_tables(graph.subgraph, SubGraph.TENSORS)
        self._operators = self._writer.old_tables(graph.subgraph, SubGraph.OPERATORS)
        self._codes = self._writer.old_tables(graph.model, Model.OPERATOR_CODES)
        self._new_buffers: list[int] = []

    def reshape(self, index: int, shape: Shape) -> None:
        self._tensors[index] = self._tensor_like(index, shape)

    def add_guard(self, spec: TensorSpec, index: int) -> int:
        """Add a copy of an output that fails unless it has the shape that it declares, and return its index.

        SELECT demands equal shapes. A RESHAPE would not do, since XNNPACK drops one that changes nothing at first.
        """
        shape = spec.shape or ()
        sizes, yes = self._add_constant(np.array(shape, "<i4")), self._add_constant(np.array(True))
        broadcast, select = map(self._add_code, (BuiltinOperator.BROADCAST_TO, BuiltinOperator.SELECT))
        declared = self._add_operator(broadcast, [index, sizes], self._tensor_like(index, shape), {})
        return self._add_operator(select, [yes, declared, index], self._tensor_like(index, shape), {})

    def _add_constant(self, values: Array) -> int:
        writer = self._writer
        self._new_buffers.append(writer.table({Buffer.DATA: writer.numbers(values.ravel().view("u1"))}))
        fields: Fields = {
            Tensor.SHAPE: writer.integers(values.shape),
            Tensor.TYPE: np.int8(TensorType.BOOL if values.dtype == bool else TensorType.INT32),
            Tensor.BUFFER: np.uint32(len(self._graph.model.targets(Model.BUFFERS)) + len(self._new_buffers) - 1),
        }
        self._tensors.append(writer.table(fields))
        return len(self._tensors) - 1

    def _tensor_like(self, index: int, shape: Shape) -> int:
        old = self._graph.subgraph.child_at(SubGraph.TENSORS, index)
        fields: Fields = {
            Tensor.SHAPE: self._writer.integers(shape),
            Tensor.TYPE: np.int8(old.number(Tensor.TYPE, "i1")),
            Tensor.BUFFER: np.uint32(old.number(Tensor.BUFFER, "<u4")),
            **self._writer.old_fields(old, Tensor.NAME, Tensor.QUANTIZATION),
        }
        return self._writer.table(fields)

    def keep_operators(self, indices: Sequence[int]) -> None:
        self._operators = [self._operators[index] for index in indices]

    def add_measures(self, outputs: Sequence[tuple[TensorSpec, int]]) -> dict[str, int]:
        """Add a tensor that holds the shape of each output, and return the indices of those tensors by name."""
        writer = self._writer
        shape_code = self._add_code(BuiltinOperator.SHAPE)
        maximum_code = self._add_code(BuiltinOperator.MAXIMUM)
        measures = {}
        for spec, index in outputs:
            name = measure_of(spec.name)
            rank = 0 if spec.shape is None else len(spec.shape)
            tensor = writer.table(
                {
                    Tensor.SHAPE: writer.integers([rank]),
                    Tensor.TYPE: np.int8(TensorType.INT32),
                    Tensor.NAME: writer.text(name),
                }
            )
            shape_options: Fields = {
                Operator.BUILTIN_OPTIONS_TYPE: np.uint8(BuiltinOptions.SHAPE_OPTIONS),
                Operator.BUILTIN_OPTIONS: writer.table({ShapeOptions.OUT_TYPE: np.int8(TensorType.INT32)}),
            }
            # SHAPE writes its result before the outputs have their buffers, so MAXIMUM(x, x) copies it later.
            shape = self._add_operator(shape_code, [index], tensor, shape_options)
            measures[name] = self._add_operator(maximum_code, [shape, shape], tensor, {})
        return measures

    def finish(self, outputs: Mapping[str, int]) -> bytes:
        """Write what goes before the old file, with these tensors as its outputs."""
        graph, writer = self._graph, self._writer
        subgraphs = writer.old_tables(graph.model, Model.SUBGRAPHS)
        subgraphs[graph.index] = writer.table(
            {
                SubGraph.TENSORS: writer.tables(self._tensors),
                SubGraph.INPUTS: writer.integers(graph.inputs),
                SubGraph.OUTPUTS: writer.integers(list(outputs.values())),
                SubGraph.OPERATORS: writer.tables(self._operators),
            }
        )
        inputs = {spec.name: index for spec, index in zip(graph.signature.inputs, graph.inputs, strict=True)}
        signature = writer.table(
            {
                SignatureDef.INPUTS: self._tensor_maps(inputs),
                SignatureDef.OUTPUTS: self._tensor_maps(outputs),
                SignatureDef.SIGNATURE_KEY: writer.text("serving_default"),
                SignatureDef.SUBGRAPH_INDEX: np.uint32(graph.index),
            }
        )
        buffers, moved = self._buffers()
        data = writer.finish(
            {
                Model.VERSION: np.uint32(SCHEMA_VERSION),
                Model.OPERATOR_CODES: writer.tables(self._codes),
                Model.SUBGRAPHS: writer.tables(subgraphs),
                Model.SIGNATURE_DEFS: writer.tables([signature]),
                Model.BUFFERS: writer.tables([*buffers, *self._new_buffers]),
                **writer.old_fields(graph.model, Model.METADATA),
            }
        )
        for table in moved:
            place = Node(bytes(data), len(data) - table).place(Buffer.OFFSET)
            np.frombuffer(data, "<u8", count=1, offset=place)[0] += len(data)
        return bytes(data)

    def _buffers(self) -> tuple[list[int], list[int]]:
        """Return the model's buffers, and those among them that count their place from the start of the file.

        Large models have such. They get new tables, since that start is about to move.
        """
        tables = self._writer.old_tables(self._graph.model, Model.BUFFERS)
        moved = []
        for index, buffer in enumerate(self._graph.model.children(Model.BUFFERS)):
            if buffer.number(Buffer.SIZE, "<u8"):
                fields = {field: np.uint64(buffer.number(field, "<u8")) for field in (Buffer.OFFSET, Buffer.SIZE)}
                tables[index] = self._writer.table(fields)
                moved.append(tables[index])
        return tables, moved

    def _add_code(self, builtin: int) -> int:
        """Add an OperatorCode, and return its index."""
        fields: Fields = {
            OperatorCode.DEPRECATED_BUILTIN_CODE: np.int8(min(builtin, LAST_OLD_CODE)),
            OperatorCode.VERSION: np.int32(2 if builtin == BuiltinOperator.BROADCAST_TO else 1),
            OperatorCode.BUILTIN_CODE: np.int32(builtin),
        }
        self._codes.append(self._writer.table(fields))
        return len(self._codes) - 1

    def _add_operator(self, code_index: int, inputs: Sequence[int], output_table: int, options: Fields) -> int:
        """Add an operator and its one output tensor, and return that tensor's index."""
        output = len(self._tensors)
        self._tensors.append(output_table)
        fields: Fields = {
            Operator.OPCODE_INDEX: np.uint32(code_index),
            Operator.INPUTS: self._writer.integers(inputs),
            Operator.OUTPUTS: self._writer.integers([output]),
            **options,
        }
        self._operators.append(self._writer.table(fields))
        return output

    def _tensor_maps(self, tensors: Mapping[str, int]) -> int:
        writer = self._writer
        entries = [
            writer.table({TensorMap.NAME: writer.text(name), TensorMap.TENSOR_INDEX: np.uint32(index)})
            for name, index in tensors.items()
        ]
        return writer.tables(entries)
