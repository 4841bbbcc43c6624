"""Reads FlatBuffers tables by field number, so that no generated schema code is needed.

The flatbuffers library reads only what is in Python's memory, and in a browser a model is not.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from tasklib.core.content import Content
from tasklib.core.tensors import Array

POINTER_SIZE = 4
# A table's vtable has a header, and then a slot for each field, which holds the field's offset in the table.
_VTABLE_HEADER_SIZE = 4
_VTABLE_SLOT_SIZE = 2


def file_identifier(data: Content) -> bytes:
    """Return the four bytes that name a flatbuffer's schema. They follow the pointer to the root table."""
    return bytes(data[POINTER_SIZE : POINTER_SIZE + 4])


def _read(data: Content, position: int, size: int) -> bytes:
    if position < 0 or position + size > len(data):
        raise IndexError(f"{size} bytes at {position} are outside the buffer")
    return bytes(data[position : position + size])


def _integer(data: Content, position: int, size: int = POINTER_SIZE, *, signed: bool = False) -> int:
    return int.from_bytes(_read(data, position, size), "little", signed=signed)


def _follow(data: Content, pointer: int) -> int:
    """Return the position that the pointer at a position points to."""
    return pointer + _integer(data, pointer)


def _vector(data: Content, position: int, item_size: int) -> bytes:
    """Return the items of a vector or a text, which start with their count."""
    return _read(data, position + POINTER_SIZE, _integer(data, position) * item_size)


class Node:
    """One table. An absent field reads as empty or zero, and reading outside the buffer raises an error."""

    def __init__(self, data: Content, position: int) -> None:
        self._data = data
        self._position = position
        self._vtable: bytes | None = None

    @classmethod
    def root(cls, data: Content) -> Self:
        return cls(data, _follow(data, 0))

    def _offset(self, field: int) -> int:
        if self._vtable is None:
            start = self._position - _integer(self._data, self._position, signed=True)
            self._vtable = _read(self._data, start, _integer(self._data, start, _VTABLE_SLOT_SIZE))
        slot = _VTABLE_HEADER_SIZE + _VTABLE_SLOT_SIZE * field
        return int.from_bytes(self._vtable[slot : slot + _VTABLE_SLOT_SIZE], "little")

    def has(self, field: int) -> bool:
        return self._offset(field) != 0

    def place(self, field: int) -> int:
        """Return the position in the buffer at which a field is stored."""
        return self._position + self._offset(field)

    def target(self, field: int) -> int:
        """Return the position of the table, vector or text that a field points to."""
        return _follow(self._data, self.place(field))

    def number(self, field: int, dtype: str) -> Any:
        if not self.has(field):
            return 0
        return np.frombuffer(_read(self._data, self.place(field), np.dtype(dtype).itemsize), dtype).item()

    def text(self, field: int) -> str:
        return _vector(self._data, self.target(field), 1).decode(errors="replace") if self.has(field) else ""

    def array(self, field: int, dtype: str) -> Array:
        items = _vector(self._data, self.target(field), np.dtype(dtype).itemsize) if self.has(field) else b""
        return np.frombuffer(items, dtype)

    def child(self, field: int) -> "Node | None":
        return Node(self._data, self.target(field)) if self.has(field) else None

    def required(self, field: int) -> "Node":
        if (child := self.child(field)) is None:
            raise ValueError(f"field {field} is missing")
        return child

    def texts(self, field: int) -> list[str]:
        positions = self.targets(field).tolist()
        return [_vector(self._data, position, 1).decode(errors="replace") for position in positions]

    def children(self, field: int) -> Sequence["Node"]:
        return [Node(self._data, position) for position in self.targets(field).tolist()]

    def child_at(self, field: int, index: int) -> "Node":
        if not self.has(field) or not 0 <= index < _integer(self._data, self.target(field)):
            raise IndexError(f"there is no table {index}")
        return Node(self._data, _follow(self._data, self._first_item(field) + POINTER_SIZE * index))

    def _first_item(self, field: int) -> int:
        return self.target(field) + POINTER_SIZE

    def float_columns(self, field: int, columns: Sequence[int]) -> Array:
        """Read the float fields `columns` from every table of a vector, and return a row for each table.

        It reads them all at once, because 20,000 anchors take seconds one by one.
        """
        buffer = np.frombuffer(bytes(self._data), np.uint8)

        def read_at(positions: Array, dtype: str) -> Array:
            byte_positions = positions[..., np.newaxis] + np.arange(np.dtype(dtype).itemsize)
            return buffer[byte_positions].view(dtype)[..., 0]

        tables = self.targets(field)[:, np.newaxis]
        vtables = tables - read_at(tables, "<i4")
        vtable_sizes = read_at(vtables, "<u2")
        slots = _VTABLE_HEADER_SIZE + _VTABLE_SLOT_SIZE * np.array(columns)
        offsets = np.where(slots < vtable_sizes, read_at(vtables + slots, "<u2"), 0)
        return np.where(offsets > 0, read_at(tables + offsets, "<f4"), np.float32(0))

    def targets(self, field: int) -> Array:
        """Return the position of each table of a vector."""
        offsets = self.array(field, "<u4").astype(np.int64)
        if not offsets.size:
            return offsets
        pointers = self._first_item(field) + POINTER_SIZE * np.arange(len(offsets))
        return pointers + offsets
