"""Reads a tensor from numpy's .npy format or from ONNX's TensorProto."""

from io import BytesIO

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.tensors import DTYPES, Array, strings
from tasklib.formats import onnx
from tasklib.formats.model_file import parsing
from tasklib.formats.protobuf import Message
from tasklib.formats.schemas.onnx import TensorProto


def read_tensor(data: bytes) -> Array:
    with parsing("the tensor", EOFError):
        if data.startswith(b"\x93NUMPY"):
            array: Array = np.load(BytesIO(data), allow_pickle=False)  # noqa: TID251 (the page has no such call)
            return array
        return _from_proto(data)


def _from_proto(data: bytes) -> Array:
    tensor = Message(data)
    datatype = onnx.datatype(tensor.integer(TensorProto.DATA_TYPE))
    shape = tensor.integers(TensorProto.DIMS)
    if datatype not in DTYPES:
        raise ModelError(f"its data type is {datatype}, which numpy lacks.")
    if tensor.has(TensorProto.EXTERNAL_DATA):
        raise ModelError("its values are in another file. Save it with its data inside.")
    if datatype == "BYTES":
        return strings(map(bytes, tensor.blobs(TensorProto.STRING_DATA)), shape)
    for field in (TensorProto.RAW_DATA, TensorProto.FLOAT_DATA, TensorProto.DOUBLE_DATA):
        if tensor.has(field):
            return np.frombuffer(bytearray().join(map(bytes, tensor.blobs(field))), DTYPES[datatype]).reshape(shape)
    numbers = tensor.integers(TensorProto.INT32_DATA)
    numbers += tensor.integers(TensorProto.INT64_DATA)
    numbers += tensor.integers(TensorProto.UINT64_DATA, signed=False)
    stored_as = np.uint16 if datatype == "FP16" else DTYPES[datatype]  # Half floats are stored as their bits.
    return np.array(numbers, stored_as).view(DTYPES[datatype]).reshape(shape)
