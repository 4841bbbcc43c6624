"""Reading FlatBuffers tables by field number, so that no generated schema code is needed."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from flatbuffers.table import Table

from tasklib.tensors import Array


class Node:
    """One table. Reading outside the buffer raises; absent fields read as empty."""

    def __init__(self, data: bytes, position: int) -> None:
        self._data = data
        self._table = Table(data, position)

    @classmethod
    def root(cls, data: bytes) -> Self:
        return cls(data, Table(data, 0).Indirect(0))

    def _offset(self, field: int) -> int:
        return int(self._table.Offset(4 + 2 * field))

    def has(self, field: int) -> bool:
        return self._offset(field) != 0

    def number(self, field: int, dtype: str) -> Any:
        offset = self._offset(field)
        return np.frombuffer(self._data, dtype, 1, self._table.Pos + offset).item() if offset else 0

    def text(self, field: int) -> str:
        return self.array(field, "u1").tobytes().decode(errors="replace")

    def array(self, field: int, dtype: str) -> Array:
        if offset := self._offset(field):
            return np.frombuffer(self._data, dtype, self._table.VectorLen(offset), self._table.Vector(offset))
        return np.empty(0, dtype)

    def child(self, field: int) -> "Node | None":
        offset = self._offset(field)
        return Node(self._data, self._table.Indirect(self._table.Pos + offset)) if offset else None

    def children(self, field: int) -> Sequence["Node"]:
        return [Node(self._data, position) for position in self._targets(field).tolist()]

    def child_at(self, field: int, index: int) -> "Node":
        pointer = self.pointer_to(field, index)
        return Node(self._data, self._table.Indirect(pointer))

    def pointer_to(self, field: int, index: int) -> int:
        """Where in the buffer the offset of one of a vector's tables is stored."""
        if not 0 <= index < len(self.array(field, "<u4")):
            raise IndexError(f"there is no table {index}")
        return int(self._table.Vector(self._offset(field))) + 4 * index

    def float_columns(self, field: int, count: int) -> Array:
        """The first float fields of all tables in a vector at once: one by one, 20,000 anchors take seconds."""
        octets = np.frombuffer(self._data, np.uint8)

        def gather(positions: Array, dtype: str) -> Array:
            return octets[positions[..., np.newaxis] + np.arange(np.dtype(dtype).itemsize)].view(dtype)[..., 0]

        tables = self._targets(field)[:, np.newaxis]
        vtables = tables - gather(tables, "<i4")
        slots = 4 + 2 * np.arange(count)
        offsets = np.where(slots < gather(vtables, "<u2"), gather(vtables + slots, "<u2"), 0)
        return np.where(offsets > 0, gather(tables + offsets, "<f4"), np.float32(0))

    def _targets(self, field: int) -> Array:
        offsets = self.array(field, "<u4").astype(np.int64)
        return offsets + self.pointer_to(field, 0) + 4 * np.arange(len(offsets)) if offsets.size else offsets
