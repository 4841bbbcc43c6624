"""The file that `Index.save` writes.

Version 1 is these, in order: the line "tasklib index 1", one line of JSON, each vector as little-endian float32, and
the CRC-32 of all that as four little-endian bytes.
"""

import json
import re
import zlib
from dataclasses import dataclass

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.tensors import Array

_VERSION = 1
_FLOAT = np.dtype("<f4")
_CHECKSUM_SIZE = 4


@dataclass(frozen=True, eq=False)
class IndexFile:
    embedder: str
    """Its name, for messages. The next three fields are what is compared."""
    input_kind: str
    prefixes: list[str]
    probe: list[float]
    added: int
    """How many items were ever added, which is the next one's position."""
    positions: list[int]
    labels: list[str | None]
    names: list[str | None]
    vectors: Array


def write_index(index: IndexFile) -> bytes:
    header = json.dumps({name: value for name, value in vars(index).items() if name != "vectors"})
    body = f"tasklib index {_VERSION}\n{header}\n".encode() + index.vectors.astype(_FLOAT, copy=False).tobytes()
    return body + _checksum(body)


def read_index(data: bytes) -> IndexFile:
    """Raise `InputError` for anything but a whole file of a known version."""
    first_line = re.match(rb"tasklib index (\d{1,9})\r?\n", data)
    if not first_line:
        raise InputError("This is not a saved index. Pass the very bytes that `save` returned.")
    if int(first_line[1]) != _VERSION:
        raise InputError(f"This index has format {int(first_line[1])}, and needs a newer tasklib.")
    body = memoryview(data)[:-_CHECKSUM_SIZE]
    damaged = InputError("The saved index is damaged: it was cut short or changed, as happens if it is saved as text.")
    if _checksum(body) != data[-_CHECKSUM_SIZE:]:
        raise damaged
    try:
        header_end = data.index(b"\n", first_line.end())
        header = json.loads(data[first_line.end() : header_end])
        vectors = np.frombuffer(body[header_end + 1 :], _FLOAT).reshape(len(header["positions"]), len(header["probe"]))
        index = IndexFile(**header, vectors=vectors)
        if not len(index.positions) == len(index.labels) == len(index.names):
            raise damaged
    except (ValueError, TypeError, KeyError) as error:
        raise damaged from error
    return index


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_SIZE, "little")
