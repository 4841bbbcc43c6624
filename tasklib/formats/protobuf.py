"""The protobuf wire format, read by field number. The library would need ONNX's generated code beside it."""

from collections import defaultdict
from collections.abc import Iterator

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5


class Message:
    """One message. Those inside it are parsed only when asked for."""

    def __init__(self, data: bytes | memoryview) -> None:
        self._fields: defaultdict[int, list[int | memoryview]] = defaultdict(list)
        view, at = memoryview(data), 0
        while at < len(view):
            key, at = _varint(view, at)
            if key & 7 == _VARINT:
                value, at = _varint(view, at)
                self._fields[key >> 3].append(value)
                continue
            size, at = _varint(view, at) if key & 7 == _BYTES else ({_FIXED64: 8, _FIXED32: 4}[key & 7], at)
            if at + size > len(view):
                raise ValueError("a field runs past the end")
            self._fields[key >> 3].append(view[at : at + size])
            at += size

    def has(self, field: int) -> bool:
        return bool(self._fields[field])

    def blobs(self, field: int) -> list[memoryview]:
        return [value for value in self._fields[field] if isinstance(value, memoryview)]

    def texts(self, field: int) -> list[str]:
        return [str(blob, "utf-8", "replace") for blob in self.blobs(field)]

    def text(self, field: int) -> str:
        return "".join(self.texts(field)[-1:])

    def children(self, field: int) -> Iterator["Message"]:
        return map(Message, self.blobs(field))

    def child(self, field: int) -> "Message":
        """An absent one reads as empty."""
        return next(self.children(field), None) or Message(b"")

    def integers(self, field: int, *, signed: bool = True) -> list[int]:
        """Packed or not."""
        numbers = []
        for value in self._fields[field]:
            if isinstance(value, int):
                numbers.append(value)
                continue
            at = 0
            while at < len(value):
                number, at = _varint(value, at)
                numbers.append(number)
        return [number - (1 << 64) if signed and number >> 63 else number for number in numbers]

    def integer(self, field: int, default: int = 0) -> int:
        return [default, *self.integers(field)][-1]


def _varint(view: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(view[at : at + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, at + index + 1
    raise ValueError("a number does not end")
