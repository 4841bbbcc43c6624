"""What a model takes and gives. Data types are spelled as in the KServe and Triton protocol."""

import math
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tasklib.errors import InputError

Array = NDArray[Any]
Shape = tuple[int, ...]

DTYPES: dict[str, np.dtype[Any]] = {
    "BOOL": np.dtype(np.bool_),
    **{f"UINT{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"INT{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"FP{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    "BYTES": np.dtype(object),
}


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
        """None when a size is free."""
        return None if self.shape is None or -1 in self.shape else math.prod(self.shape)

    @property
    def byte_size(self) -> int | None:
        """None when a size is free, and for strings."""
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

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.inputs))}) -> ({', '.join(map(str, self.outputs))})"


def dequantize(array: Array, spec: TensorSpec) -> Array:
    """The real numbers that an output stands for."""
    if spec.quantization is None:
        return array
    return (array.astype(np.float32) - spec.quantization.zero_point) * np.float32(spec.quantization.scale)


def datatype_of(array: Array) -> str:
    """Its type as the protocol spells it, or else as numpy does."""
    if array.dtype.kind in "OSUT":
        return "BYTES" if all(isinstance(item, (str, bytes)) for item in array.flat) else "Python objects"
    native = array.dtype.newbyteorder("=")
    return next((name for name, dtype in DTYPES.items() if dtype == native), str(native))


def strings(items: Iterable[str | bytes], shape: Sequence[int]) -> Array:
    """A BYTES tensor. Its items are `str`, except those that are not UTF-8."""

    def decoded(item: str | bytes) -> str | bytes:
        try:
            return item if isinstance(item, str) else item.decode()
        except UnicodeDecodeError:
            return item

    return np.array([decoded(item) for item in items], object).reshape(shape)


def as_text(array: Array) -> Array:
    """For an engine whose strings are text. Numbers pass as they are."""
    if array.dtype != object:
        return array
    texts = strings(array.flat, array.shape)
    for item in texts.flat:
        if isinstance(item, bytes):
            raise InputError(f"This runtime takes only UTF-8 strings, and {reprlib.repr(item)} is not one.")
    return texts


def as_bytes(array: Array) -> Array:
    """For an engine whose strings are bytes. Numbers pass as they are."""
    if array.dtype != object:
        return array
    items = [item.encode(errors="replace") if isinstance(item, str) else item for item in array.flat]
    return np.array(items, object).reshape(array.shape)


def format_tensor(array: Array) -> str:
    """One line: the type, the shape, and the first and last few values."""
    cut = array.size > 8
    values = [*array.flat[:3], *array.flat[-3:]] if cut else list(array.flat)
    if array.dtype.kind in "OSUT":
        shown = [reprlib.repr(value.item() if isinstance(value, np.generic) else value) for value in values]
    else:
        shown = [f"{value:.6g}" if array.dtype.kind == "f" else str(value) for value in values]
    if cut:
        shown.insert(3, "...")
    return f"{datatype_of(array)} {format_shape(array.shape)} [{', '.join(shown)}]"
