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

    def place(self, field: int) -> int:
        """Where in the buffer a field is stored."""
        return int(self._table.Pos) + self._offset(field)

    def target(self, field: int) -> int:
        """Where in the buffer a field's table, vector or text is."""
        return int(self._table.Indirect(self.place(field)))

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
        return Node(self._data, self.target(field)) if self.has(field) else None

    def required(self, field: int) -> "Node":
        if (child := self.child(field)) is None:
            raise ValueError(f"field {field} is missing")
        return child

    def texts(self, field: int) -> list[str]:
        vector = self._table.Vector(self._offset(field)) if self.has(field) else 0
        return [self._table.String(vector + 4 * i).decode(errors="replace") for i in range(len(self.targets(field)))]

    def children(self, field: int) -> Sequence["Node"]:
        return [Node(self._data, position) for position in self.targets(field).tolist()]

    def child_at(self, field: int, index: int) -> "Node":
        pointer = self._pointer_to(field, index)
        return Node(self._data, self._table.Indirect(pointer))

    def _pointer_to(self, field: int, index: int) -> int:
        """Where in the buffer the offset of one of a vector's tables is stored."""
        if not 0 <= index < len(self.array(field, "<u4")):
            raise IndexError(f"there is no table {index}")
        return int(self._table.Vector(self._offset(field))) + 4 * index

    def float_columns(self, field: int, count: int) -> Array:
        """The first float fields of all tables in a vector at once: one by one, 20,000 anchors take seconds."""
        octets = np.frombuffer(self._data, np.uint8)

        def gather(positions: Array, dtype: str) -> Array:
            return octets[positions[..., np.newaxis] + np.arange(np.dtype(dtype).itemsize)].view(dtype)[..., 0]

        tables = self.targets(field)[:, np.newaxis]
        vtables = tables - gather(tables, "<i4")
        slots = 4 + 2 * np.arange(count)
        offsets = np.where(slots < gather(vtables, "<u2"), gather(vtables + slots, "<u2"), 0)
        return np.where(offsets > 0, gather(tables + offsets, "<f4"), np.float32(0))

    def targets(self, field: int) -> Array:
        """Where in the buffer the tables of a vector are."""
        offsets = self.array(field, "<u4").astype(np.int64)
        return offsets + self._pointer_to(field, 0) + 4 * np.arange(len(offsets)) if offsets.size else offsets
