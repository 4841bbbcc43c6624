"""Reads MediaPipe's .task bundles, which are zip archives with a file for each of a model's networks."""

import re
import struct
import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from tasklib.core.content import Content, as_file
from tasklib.core.errors import ModelError
from tasklib.formats.model_file import parsing
from tasklib.formats.protobuf import Message

MESH = "mesh"
"""The name of the member that says which of a face's points are joined. It is not a network."""

_MEMBERS = {
    "landmarks": r"\w+_landmarks_detector\.tflite",
    "detector": r"(face|hand|pose)_detector\.tflite",
    "blendshapes": r"face_blendshapes\.tflite",
    MESH: r"geometry_pipeline_metadata_landmarks\.binarypb",
}
_ZIP_MARK = b"PK\x03\x04"
_MOST_UNPACKED_BYTES = 256 << 20
_LENGTHS_IN_HEADER = struct.Struct("<26xHH")
"""A member's header has the lengths of its name and its extra field, which come before its content."""
_CANONICAL_MESH, _INDEX_BUFFER = 1, 4  # The fields of GeometryPipelineMetadata and of Mesh3d.


def is_bundle(data: Content) -> bool:
    return _ZIP_MARK in bytes(data[:8])  # MediaPipe puts two bytes in front, so that the members are aligned.


def read_bundle(data: Content) -> dict[str, Content]:
    """Return the members that tasklib knows, by the names of their parts."""
    members = {}
    with (
        parsing("the bundle", BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
        ZipFile(as_file(data)) as archive,
    ):
        for member in archive.infolist():
            for part, pattern in _MEMBERS.items():
                if re.fullmatch(pattern, member.filename):
                    members[part] = _content(archive, member, data)
        if not members:
            held = ", ".join(archive.namelist()[:3])
            raise ModelError(f"it is a zip archive of {held}, and not the .task bundle of a landmark model.")
    return members


def _content(archive: ZipFile, member: ZipInfo, data: Content) -> Content:
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.file_size > _MOST_UNPACKED_BYTES:
        raise ValueError(f"{member.filename} is too large, or compressed in an unusual way")
    if member.compress_type == ZIP_DEFLATED:
        return archive.read(member)
    with archive.open(member) as file:  # Reading it to its end checks its CRC.
        while file.read(1 << 18):
            pass
    start = member.header_offset + _LENGTHS_IN_HEADER.size
    start += sum(_LENGTHS_IN_HEADER.unpack(bytes(data[member.header_offset : start])))
    return data[start : start + member.file_size]


def mesh_edges(data: bytes) -> tuple[tuple[int, int], ...]:
    """Return the sides of the triangles of a face's mesh, each once."""
    with parsing("the face's mesh"):
        corners = Message(data).child(_CANONICAL_MESH).integers(_INDEX_BUFFER)
        edges = set()
        for first, second, third in zip(corners[::3], corners[1::3], corners[2::3], strict=True):
            low, middle, high = sorted((first, second, third))
            edges |= {(low, middle), (middle, high), (low, high)}
    return tuple(sorted(edges))
