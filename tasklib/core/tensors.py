"""Describes a model's inputs and outputs. Data types are spelled as in the KServe and Triton protocol."""

import math
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tasklib.core.errors import InputError

Array = NDArray[Any]
Shape = tuple[int, ...]

DTYPES: dict[str, np.dtype[Any]] = {
    "BOOL": np.dtype(np.bool_),
    "UINT8": np.dtype(np.uint8),
    "UINT16": np.dtype(np.uint16),
    "UINT32": np.dtype(np.uint32),
    "UINT64": np.dtype(np.uint64),
    "INT8": np.dtype(np.int8),
    "INT16": np.dtype(np.int16),
    "INT32": np.dtype(np.int32),
    "INT64": np.dtype(np.int64),
    "FP16": np.dtype(np.float16),
    "FP32": np.dtype(np.float32),
    "FP64": np.dtype(np.float64),
    "BYTES": np.dtype(object),
}


_STRING_KINDS = "OSUT"
"""The values of numpy's `dtype.kind` for arrays that can hold strings."""
_MOST_VALUES_SHOWN = 8
_VALUES_SHOWN_AT_EACH_END = 3


def format_shape(shape: Sequence[int] | None) -> str:
    return "[...]" if shape is None else f"[{','.join(map(str, shape))}]"


@dataclass(frozen=True)
class Quantization:
    """How a tensor's integers stand for real numbers: real = (integer - zero_point) * scale."""

    scale: float
    zero_point: int


@dataclass(frozen=True)
class TensorSpec:
    """One input or output. In `shape`, -1 is any size, and None is any number of dimensions."""

    name: str
    datatype: str
    shape: Shape | None
    quantization: Quantization | None = None

    @property
    def element_count(self) -> int | None:
        """The number of elements, or None if a size is free."""
        return None if self.shape is None or -1 in self.shape else math.prod(self.shape)

    @property
    def byte_size(self) -> int | None:
        """The size in bytes, or None if a size is free or the elements are strings."""
        if self.element_count is None or self.datatype == "BYTES" or self.datatype not in DTYPES:
            return None
        return self.element_count * DTYPES[self.datatype].itemsize

    def __str__(self) -> str:
        return f"{self.name}: {self.datatype} {format_shape(self.shape)}"


@dataclass(frozen=True)
class Signature:
    """A model's inputs and outputs, in order."""

    inputs: tuple[TensorSpec, ...]
    outputs: tuple[TensorSpec, ...]

    def with_only(self, outputs: Sequence[int]) -> "Signature":
        return Signature(self.inputs, tuple(self.outputs[index] for index in outputs))

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.inputs))}) -> ({', '.join(map(str, self.outputs))})"


def dequantize(array: Array, spec: TensorSpec) -> Array:
    """Return the real numbers that a quantised output stands for. Any other output is returned as it is."""
    if spec.quantization is None:
        return array
    return (array.astype(np.float32) - spec.quantization.zero_point) * np.float32(spec.quantization.scale)


def datatype_of(array: Array) -> str:
    """Return an array's data type as the protocol spells it, or as numpy does if the protocol lacks it."""
    if array.dtype.kind in _STRING_KINDS:
        return "BYTES" if all(isinstance(item, (str, bytes)) for item in array.flat) else "Python objects"
    native = array.dtype.newbyteorder("=")
    for name, dtype in DTYPES.items():
        if dtype == native:
            return name
    return str(native)


def strings(items: Iterable[str | bytes], shape: Sequence[int]) -> Array:
    """Make a BYTES tensor. Its items are `str`, except that those that are not UTF-8 stay `bytes`."""

    def decoded(item: str | bytes) -> str | bytes:
        try:
            return item if isinstance(item, str) else item.decode()
        except UnicodeDecodeError:
            return item

    return np.array([decoded(item) for item in items], object).reshape(shape)


def as_text(array: Array) -> Array:
    """Turn a tensor's strings into `str`, for an engine that needs that. Numbers pass as they are."""
    if array.dtype != object:
        return array
    texts = strings(array.flat, array.shape)
    for item in texts.flat:
        if isinstance(item, bytes):
            raise InputError(f"This runtime takes only UTF-8 strings, and {reprlib.repr(item)} is not one.")
    return texts


def as_bytes(array: Array) -> Array:
    """Turn a tensor's strings into `bytes`, for an engine that needs that. Numbers pass as they are."""
    if array.dtype != object:
        return array
    items = [item.encode(errors="replace") if isinstance(item, str) else item for item in array.flat]
    return np.array(items, object).reshape(array.shape)


def format_tensor(array: Array) -> str:
    """Describe a tensor in one line: its type, its shape, and its first and last few values."""
    if array.size > _MOST_VALUES_SHOWN:
        first = _format_values(array.flat[:_VALUES_SHOWN_AT_EACH_END])
        last = _format_values(array.flat[-_VALUES_SHOWN_AT_EACH_END:])
        values = f"{first}, ..., {last}"
    else:
        values = _format_values(array.flat[:])
    return f"{datatype_of(array)} {format_shape(array.shape)} [{values}]"


def _format_values(values: Array) -> str:
    if values.dtype.kind in _STRING_KINDS:
        return ", ".join(reprlib.repr(value.item() if isinstance(value, np.generic) else value) for value in values)
    if values.dtype.kind == "f":
        return ", ".join(f"{value:.6g}" for value in values)
    return ", ".join(str(value) for value in values)
