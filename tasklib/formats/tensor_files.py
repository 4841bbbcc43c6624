"""Tensors on disk: numpy's .npy, and ONNX's TensorProto."""

from io import BytesIO

import numpy as np

from tasklib.errors import InputError, ModelError
from tasklib.formats import onnx
from tasklib.formats.model_file import parsing
from tasklib.formats.protobuf import Message
from tasklib.host import files
from tasklib.host.interface import Fetch
from tasklib.tensors import DTYPES, Array, strings

_DIMS, _TYPE, _FLOATS, _INT32S, _STRINGS, _INT64S, _RAW, _DOUBLES, _UINT64S, _EXTERNAL = 1, 2, 4, 5, 6, 7, 9, 10, 11, 13


async def load_tensor(source: files.Reference | bytes) -> Array:
    """Read an array from a .npy or an ONNX TensorProto (.pb) file: a URL, a path or its bytes."""
    data = await files.read(source, Fetch(cached=False))
    try:
        with parsing("the tensor", EOFError):
            return np.load(BytesIO(data), allow_pickle=False) if data.startswith(b"\x93NUMPY") else _from_proto(data)
    except ModelError as error:
        raise InputError(f"{files.describe(source)}: {error}") from error.__cause__


def _from_proto(data: bytes) -> Array:
    tensor = Message(data)
    datatype, shape = onnx.datatype(tensor.integer(_TYPE)), tensor.integers(_DIMS)
    if datatype not in DTYPES:
        raise ModelError(f"its data type is {datatype}, which numpy lacks.")
    if tensor.has(_EXTERNAL):
        raise ModelError("its values are in another file. Save it with its data inside.")
    if datatype == "BYTES":
        return strings(map(bytes, tensor.blobs(_STRINGS)), shape)
    for field in (_RAW, _FLOATS, _DOUBLES):
        if tensor.has(field):
            return np.frombuffer(bytearray().join(tensor.blobs(field)), DTYPES[datatype]).reshape(shape)
    numbers = tensor.integers(_INT32S) + tensor.integers(_INT64S) + tensor.integers(_UINT64S, signed=False)
    # Half floats are stored as their bits.
    return (
        np.array(numbers, np.uint16 if datatype == "FP16" else DTYPES[datatype]).view(DTYPES[datatype]).reshape(shape)
    )
