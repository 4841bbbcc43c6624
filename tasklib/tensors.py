"""What a model takes and gives. Data types are spelled as in the KServe and Triton protocol."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
