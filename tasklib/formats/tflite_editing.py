"""A .tflite with other shapes, for LiteRT.js, which takes every size from the file and cannot report one."""

from collections.abc import Mapping, Sequence

import flatbuffers
import numpy as np

from tasklib.formats.flatbuffer import Node
from tasklib.formats.tflite_graph import Graph
from tasklib.tensors import Shape

_SHAPE, _MAXIMUM, _SHAPE_OPTIONS, _INT32 = 77, 55, 55, 2
_ALIGNMENT = 64

Fields = Mapping[int, int | np.generic]
"""By field number: a numpy number, or the offset of something already written."""


def edited(graph: Graph, shapes: Mapping[int, Shape], *, outputs: bool = True, measures: bool = False) -> bytes:
    """Give tensors other shapes. `measures` adds an output for the real shape of each, named by `measure_of`."""
    writer = _Writer(graph.data)
    model, subgraph = graph.model, graph.subgraph
    tensors, operators, codes = writer.kept(subgraph, 0), writer.kept(subgraph, 3), writer.kept(model, 1)
    for index, shape in shapes.items():
        old = subgraph.child_at(0, index)
        described: Fields = {
            1: np.int8(old.number(1, "i1")),
            2: np.uint32(old.number(2, "<u4")),
            **writer.shared(old, 3, 4),
        }
        tensors[index] = writer.table({0: writer.integers(shape), **described})

    taken = {spec.name: index for spec, index in zip(graph.signature.inputs, graph.inputs, strict=True)}
    results = list(zip(graph.signature.outputs, graph.outputs, strict=True))
    given = {spec.name: index for spec, index in results if outputs}
    if measures:
        codes += [writer.table({0: np.int8(code), 3: np.int32(code)}) for code in (_SHAPE, _MAXIMUM)]
        for spec, index in results:
            early = len(tensors)
            late = given[name := measure_of(spec.name)] = early + 1
            rank = writer.integers([len(spec.shape or ())])
            tensors += [writer.table({0: rank, 1: np.int8(_INT32), 3: writer.text(name)})] * 2
            # SHAPE writes its result before the outputs have their buffers, so a second operator copies it.
            options: Fields = {3: np.uint8(_SHAPE_OPTIONS), 4: writer.table({0: np.int8(_INT32)})}
            for code, operands, result, more in ((-2, [index], early, options), (-1, [early] * 2, late, {})):
                wiring = {1: writer.integers(operands), 2: writer.integers([result])}
                operators.append(writer.table({0: np.uint32(len(codes) + code), **wiring, **more}))

    subgraphs = writer.kept(model, 2)
    ends = {1: writer.integers(graph.inputs), 2: writer.integers(list(given.values()))}
    subgraphs[graph.index] = writer.table({0: writer.tables(tensors), **ends, 3: writer.tables(operators)})
    sides = {
        field: writer.tables(
            [writer.table({0: writer.text(name), 1: np.uint32(index)}) for name, index in side.items()]
        )
        for field, side in enumerate((taken, given))
    }
    signature = writer.table({**sides, 2: writer.text("serving_default"), 4: np.uint32(graph.index)})
    lists = {1: writer.tables(codes), 2: writer.tables(subgraphs), 7: writer.tables([signature])}
    data = writer.finish({0: np.uint32(3), **lists, **writer.shared(model, 4, 6)})
    for buffer in model.children(4):
        # Large models address their weights from the start of the file, which has moved.
        if buffer.number(2, "<u8"):
            moved = len(data) - writer.old_size
            np.frombuffer(data, "<u8", 1, moved + buffer.place(1))[0] += moved
    return bytes(data)


def measure_of(output: str) -> str:
    return f"shape of {output}"


class _Writer:
    """Offsets only point forward, so new tables go in front of the old file, where they can share all of it."""

    def __init__(self, old: bytes) -> None:
        old += bytes(-len(old) % _ALIGNMENT)
        self.old_size = len(old)
        self._builder = flatbuffers.Builder(len(old) + (1 << 16))
        self._builder.Prep(_ALIGNMENT, 0)
        self._builder.CreateByteVector(old)

    def kept(self, node: Node, field: int) -> list[int]:
        return [self.old_size - position for position in node.targets(field).tolist()]

    def shared(self, node: Node, *fields: int) -> Fields:
        return {field: self.old_size - node.target(field) for field in fields if node.has(field)}

    def text(self, text: str) -> int:
        return int(self._builder.CreateString(text))

    def integers(self, values: Sequence[int]) -> int:
        return int(self._builder.CreateNumpyVector(np.array(values, "<i4")))

    def tables(self, offsets: Sequence[int]) -> int:
        self._builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self._builder.PrependUOffsetTRelative(offset)
        return int(self._builder.EndVector())

    def table(self, fields: Fields) -> int:
        self._builder.StartObject(max(fields) + 1)
        for field, value in fields.items():
            if isinstance(value, np.generic):
                getattr(self._builder, f"Prepend{value.dtype.name.capitalize()}Slot")(field, value.item(), 0)
            else:
                self._builder.PrependUOffsetTRelativeSlot(field, value, 0)
        return int(self._builder.EndObject())

    def finish(self, root: Fields) -> bytearray:
        self._builder.Finish(self.table(root), b"TFL3")
        return bytearray(self._builder.Output())
