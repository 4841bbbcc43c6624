"""Writes the tables of a .tflite file in front of bytes that are not in Python's memory."""

from collections.abc import Mapping, Sequence

import flatbuffers
import numpy as np

from tasklib.core.tensors import Array
from tasklib.formats.flatbuffer import POINTER_SIZE, Node
from tasklib.formats.schemas.tflite import FILE_IDENTIFIER

ALIGNMENT = 64

Fields = Mapping[int, int | np.generic]
"""A table's values by field number. Each is a numpy number, or the offset of something already written."""


class Writer:
    """Writes new tables to go in front of the old file. Pointers only point forward, so there they can share all of it.

    The builder counts offsets backwards from the end of what it writes, so those in the old file are negative.
    """

    def __init__(self) -> None:
        self._builder = flatbuffers.Builder()
        self._builder.Prep(ALIGNMENT, 0)  # Its length will be a multiple of this, so the weights stay aligned.

    def old_tables(self, node: Node, field: int) -> list[int]:
        """Return the offsets of the tables of a vector in the old file."""
        return [-position for position in node.targets(field).tolist()]

    def old_fields(self, node: Node, *fields: int) -> Fields:
        """Return those of `fields` that an old table has, so that a new table can point to the same values."""
        return {field: -node.target(field) for field in fields if node.has(field)}

    def text(self, text: str) -> int:
        return int(self._builder.CreateString(text))

    def integers(self, values: Sequence[int]) -> int:
        return self.numbers(np.array(values, "<i4"))

    def numbers(self, values: Array) -> int:
        return int(self._builder.CreateNumpyVector(values))

    def tables(self, offsets: Sequence[int]) -> int:
        self._builder.StartVector(POINTER_SIZE, len(offsets), POINTER_SIZE)
        for offset in reversed(offsets):
            self._builder.PrependUOffsetTRelative(offset)
        return int(self._builder.EndVector())

    def table(self, fields: Fields) -> int:
        self._builder.StartObject(max(fields, default=0) + 1)
        for field, value in fields.items():
            if isinstance(value, np.generic):
                # The builder has a method for each type, such as PrependUint32Slot.
                prepend_slot = getattr(self._builder, f"Prepend{value.dtype.name.capitalize()}Slot")
                prepend_slot(field, value.item(), 0)
            else:
                self._builder.PrependUOffsetTRelativeSlot(field, value, 0)
        return int(self._builder.EndObject())

    def finish(self, root: Fields) -> bytearray:
        self._builder.Finish(self.table(root), FILE_IDENTIFIER)
        return bytearray(self._builder.Output())
