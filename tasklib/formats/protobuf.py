"""Reads the protobuf wire format by field number. The protobuf library would need ONNX's generated code too."""

from collections import defaultdict
from collections.abc import Iterator

from tasklib.core.content import Content, LazyBytes

Blob = memoryview | LazyBytes

# A field starts with a key, whose low three bits are its wire type and whose other bits are its number.
_WIRE_TYPE_BITS = 3
_WIRE_TYPE_MASK = 0b111
_VARINT = 0
_FIXED64 = 1
_LENGTH_DELIMITED = 2
_FIXED32 = 5
_FIXED_SIZES = {_FIXED64: 8, _FIXED32: 4}
_MAX_VARINT_BYTES = 10
_SMALL_MESSAGE_BYTES = 4096
"""Up to this size, a message is copied into memory at once. A larger one may hold weights."""


class Message:
    """One protobuf message. The messages inside it are parsed only when they are asked for."""

    def __init__(self, data: Content | Blob) -> None:
        self._fields: defaultdict[int, list[int | Blob]] = defaultdict(list)
        view = _viewed(data)
        position = 0
        while position < len(view):
            key, position = _read_varint(view, position)
            field, wire_type = key >> _WIRE_TYPE_BITS, key & _WIRE_TYPE_MASK
            if wire_type == _VARINT:
                value, position = _read_varint(view, position)
                self._fields[field].append(value)
                continue
            if wire_type == _LENGTH_DELIMITED:
                size, position = _read_varint(view, position)
            else:
                size = _FIXED_SIZES[wire_type]
            if position + size > len(view):
                raise ValueError("a field runs past the end")
            self._fields[field].append(view[position : position + size])
            position += size

    def has(self, field: int) -> bool:
        return bool(self._fields[field])

    def blobs(self, field: int) -> list[Blob]:
        return [value for value in self._fields[field] if not isinstance(value, int)]

    def texts(self, field: int) -> list[str]:
        return [bytes(blob).decode(errors="replace") for blob in self.blobs(field)]

    def text(self, field: int) -> str:
        texts = self.texts(field)
        return texts[-1] if texts else ""

    def children(self, field: int) -> Iterator["Message"]:
        return map(Message, self.blobs(field))

    def child(self, field: int) -> "Message":
        """Return the message in a field, or an empty message if the field is absent."""
        return next(self.children(field), None) or Message(b"")

    def integers(self, field: int, *, signed: bool = True) -> list[int]:
        """Return the values of a repeated integer field, whether or not it is packed."""
        numbers = []
        for value in self._fields[field]:
            if isinstance(value, int):
                numbers.append(value)
                continue
            position = 0
            while position < len(value):
                number, position = _read_varint(value, position)
                numbers.append(number)
        if not signed:
            return numbers
        # A negative number is stored as its two's complement in 64 bits.
        return [number - 2**64 if number >= 2**63 else number for number in numbers]

    def integer(self, field: int, default: int = 0) -> int:
        numbers = self.integers(field)
        return numbers[-1] if numbers else default


def _viewed(data: Content | Blob) -> Blob:
    if not isinstance(data, LazyBytes):
        return memoryview(data)
    return memoryview(bytes(data)) if len(data) <= _SMALL_MESSAGE_BYTES else data


def _read_varint(view: Blob, position: int) -> tuple[int, int]:
    """Return a number and the position after it. Each byte holds seven bits, and its top bit says that more follow."""
    value = 0
    for index, byte in enumerate(bytes(view[position : position + _MAX_VARINT_BYTES])):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, position + index + 1
    raise ValueError("a number does not end")
