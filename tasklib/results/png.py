"""Writing a PNG file. Pyodide may have no Pillow, and a canvas encodes only asynchronously."""

import struct
import zlib

import numpy as np

from tasklib.core.tensors import Array

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BIT_DEPTH = 8
_RGBA = 6
_NO_FILTER = 0


def png(pixels: Array) -> bytes:
    """Encode height x width x RGBA."""
    height, width, _ = pixels.shape
    header = struct.pack(">IIBBxxx", width, height, _BIT_DEPTH, _RGBA)
    lines = np.insert(pixels.reshape(height, -1), 0, _NO_FILTER, axis=1)
    return _SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", zlib.compress(lines.tobytes())) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))
