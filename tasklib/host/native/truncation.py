"""Telling a file that is cut off from one that is whole.

A stated duration or number of frames cannot tell that: it is an estimate in some formats, and counts trimmed or
dropped frames in others. A stated number of bytes can.
"""

import os
from typing import BinaryIO

_MATROSKA = b"\x1a\x45\xdf\xa3"
_MP4_CONTENT = (b"mdat", b"moov", b"moof")


def lacks_bytes(file: BinaryIO, container: str) -> bool:
    """`container` is FFmpeg's name for the format. The file is left at any place."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if "mp4" in container:
        return _mp4_end(file, size) > size
    if "matroska" in container:
        return _matroska_end(file) > size
    if container == "avi":
        stated = int.from_bytes(file.read(8)[4:], "little")
        return size < stated < 2**32 - 1  # One that was written to a pipe states the largest number.
    return False


def _mp4_end(file: BinaryIO, size: int) -> int:
    """Return where the last box of content ends. Cameras append data of their own, which is no box."""
    place = end = 0
    while place + 8 <= size:
        file.seek(place)
        head = file.read(16)
        length = int.from_bytes(head[:4])
        length = int.from_bytes(head[8:]) if length == 1 else length
        if length < 8:  # It runs to the end of the file.
            break
        place += length
        end = place if head[4:8] in _MP4_CONTENT else end
    return end


def _matroska_end(file: BinaryIO) -> int:
    """Return where the segment after the header ends, or 0 for a live recording, which does not say."""
    if file.read(4) != _MATROSKA:
        return 0
    file.seek((_element_size(file) or 0) + 4, os.SEEK_CUR)
    length = _element_size(file)
    return 0 if length is None else file.tell() + length


def _element_size(file: BinaryIO) -> int | None:
    first = file.read(1)
    width = 9 - int.from_bytes(first).bit_length()
    unknown = (1 << 7 * width) - 1
    size = int.from_bytes(first + file.read(width - 1)) & unknown
    return None if size == unknown else size
