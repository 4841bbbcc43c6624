"""Reads a .safetensors file as it arrives, without ever holding it whole.

The file is the length of its header, that header in JSON, and then each tensor's bytes with no gap between them.
"""

import json
import math
from collections.abc import Callable, Generator, Mapping
from typing import NamedTuple

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.tensors import Array, Shape
from tasklib.formats.model_file import parsing
from tasklib.formats.recognition import explain_wrong_file

FLOATS = ("F16", "BF16", "F32", "F64")
_WIDTHS = {"BOOL": 1, "U8": 1, "I8": 1, "F8_E4M3": 1, "F8_E5M2": 1, "I16": 2, "I32": 4, "I64": 8}
_WIDTHS |= dict(zip(FLOATS, (2, 2, 4, 8), strict=True))
_LONGEST_HEADER = 16 << 20
_BLOCK_BYTES = 1 << 20


class Entry(NamedTuple):
    dtype: str
    shape: Shape


Header = dict[str, Entry]
"""In the order of the tensors' bytes."""
OnRows = Callable[[str, Array], object]
"""It is given a tensor's name, and its next rows in float32."""
_Steps = Generator[int, bytes, None]
"""It yields how many bytes it needs next, and is sent those."""


class Reader:
    """Call `feed` with each chunk, and then `finish`.

    Args:
        wanted: What to call with the rows of each tensor that is needed. With None, only the header is read.
    """

    def __init__(self, wanted: Callable[[Header], Mapping[str, OnRows]] | None = None) -> None:
        self.header: Header = {}
        self._wanted = wanted
        self._pending = bytearray()
        self._steps = self._read()
        self._needed: int | None = next(self._steps)

    def feed(self, chunk: bytes) -> bool:
        """Return whether it wants no more."""
        self._pending += chunk
        while self._needed is not None and len(self._pending) >= self._needed:
            piece = bytes(memoryview(self._pending)[: self._needed])
            del self._pending[: self._needed]
            try:
                self._needed = self._steps.send(piece)
            except StopIteration:
                self._needed = None
        if self._needed is None and self._wanted and self._pending:
            raise ModelError("the file is longer than its header says. Get it again.")
        return self._needed is None and not self._wanted

    def finish(self) -> None:
        if self._needed is not None:
            raise ModelError("the file is cut off. Get it again.")

    def _read(self) -> _Steps:
        start = yield 9
        length = int.from_bytes(start[:8], "little")
        if not (start.endswith(b"{") and 2 <= length <= _LONGEST_HEADER):
            raise ModelError(explain_wrong_file(start + self._pending[:1024], "Get the .safetensors file again."))
        self.header = _parse_header(b"{" + (yield length - 1))
        if self._wanted:
            listeners = self._wanted(self.header)
            for name, entry in self.header.items():
                yield from _read_tensor(name, entry, listeners.get(name))


def _parse_header(text: bytes) -> Header:
    with parsing("the file's header"):
        described = {name: it for name, it in json.loads(text).items() if name != "__metadata__"}
        header, position = {}, 0
        for name, it in sorted(described.items(), key=lambda item: item[1]["data_offsets"]):
            entry, (start, end) = Entry(it["dtype"], tuple(it["shape"])), it["data_offsets"]
            if entry.dtype not in _WIDTHS:
                raise ModelError(f"{name} is of type {entry.dtype}, which tasklib does not read.")
            are_sizes = all(type(size) is int and size >= 0 for size in entry.shape)
            if not are_sizes or start != position or end - start != math.prod(entry.shape) * _WIDTHS[entry.dtype]:
                raise ModelError(f"the file is damaged: {name} does not fill its place in it. Get it again.")
            header[name], position = entry, end
    return header


def _read_tensor(name: str, entry: Entry, on_rows: OnRows | None) -> _Steps:
    row_shape = entry.shape[1:] if on_rows else ()
    row_bytes = math.prod(row_shape) * _WIDTHS[entry.dtype]
    left = math.prod(entry.shape) * _WIDTHS[entry.dtype]
    while left:
        block = yield min(left, max(1, _BLOCK_BYTES // row_bytes) * row_bytes)
        left -= len(block)
        if on_rows:
            on_rows(name, _as_float32(block, entry.dtype).reshape(-1, *row_shape))


def _as_float32(data: bytes, dtype: str) -> Array:
    if dtype == "BF16":  # It is the upper half of a float32.
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
    with np.errstate(over="ignore"):
        return np.frombuffer(data, f"<f{_WIDTHS[dtype]}").astype(np.float32, copy=False)
