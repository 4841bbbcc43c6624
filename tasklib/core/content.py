"""A file's content, which need not be in Python's memory.

In a browser, a model stays in JavaScript, where its engine is. Python reads only the few parts that describe it, since
its heap never shrinks once it has grown.
"""

import io
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, BinaryIO

_BLOCK_BYTES = 16 * 1024
_KEPT_BLOCKS = 16
_CHUNK_BYTES = 256 * 1024


class LazyBytes:
    """Bytes that lie elsewhere. As with a memoryview, a slice copies nothing, and `bytes` makes a copy."""

    name: str | None = None
    """The file's name, for messages."""

    def __init__(self, origin: Any, read: Callable[[int, int], bytes], start: int, end: int) -> None:
        self.origin = origin
        """The host's own object, which holds the whole file."""
        self._read, self._start, self._end = read, start, end

    @classmethod
    def over(cls, origin: Any, length: int, copy: Callable[[int, int], bytes]) -> "LazyBytes":
        """`copy(start, end)` returns a part of `origin`, as slicing bytes would."""
        # Each copy from outside has a fixed cost, so small pieces are read through a few kept blocks.
        block = lru_cache(_KEPT_BLOCKS)(lambda index: copy(index * _BLOCK_BYTES, (index + 1) * _BLOCK_BYTES))

        def read(start: int, end: int) -> bytes:
            index, offset = divmod(start, _BLOCK_BYTES)
            stop = offset + end - start
            return copy(start, end) if stop > _BLOCK_BYTES else block(index)[offset:stop]

        return cls(origin, read, 0, length)

    @property
    def span(self) -> tuple[int, int]:
        """Where in `origin` it starts and ends."""
        return self._start, self._end

    def __len__(self) -> int:
        return self._end - self._start

    def __getitem__(self, part: slice) -> "LazyBytes":
        start, end, _ = part.indices(self._end - self._start)
        return LazyBytes(self.origin, self._read, self._start + start, self._start + max(start, end))

    def __bytes__(self) -> bytes:
        return self._read(self._start, self._end)

    def __contains__(self, needle: bytes) -> bool:
        return any(needle in chunk for chunk in chunks(self, overlap=len(needle)))


class NamedBytes(bytes):
    """A file's content with its name, for messages."""

    name: str


Content = bytes | LazyBytes


def named(content: Content, name: str) -> Content:
    """Give content the name by which messages call it."""
    labelled = content if isinstance(content, LazyBytes) else NamedBytes(content)
    labelled.name = name
    return labelled


def chunks(content: Content, overlap: int = 0) -> Iterator[bytes]:
    """Yield the content a piece at a time. Each piece also has the first `overlap` bytes of the next."""
    for start in range(0, len(content), _CHUNK_BYTES):
        yield bytes(content[start : start + _CHUNK_BYTES + overlap])


def as_file(content: Content) -> BinaryIO:
    """Return a file object that reads the content."""
    return io.BytesIO(content) if isinstance(content, bytes) else io.BufferedReader(_LazyFile(content))


class _LazyFile(io.RawIOBase):
    def __init__(self, content: LazyBytes) -> None:
        self._content = content
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        base = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: len(self._content)}[whence]
        self._position = max(0, base + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        piece = bytes(self._content[self._position : self._position + len(buffer)])
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)
