"""A value in a graph that is being written. Its arithmetic adds TFLite's operators, and works out their shapes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tasklib.core.errors import ModelError
from tasklib.core.tensors import Shape
from tasklib.formats import tflite_writing
from tasklib.formats.tflite_writing import NewModel, Operator, Vector

FREE = -1


@dataclass(frozen=True)
class Tensor:
    model: NewModel
    index: int

    @classmethod
    def new(
        cls,
        model: NewModel,
        shape: Shape,
        dtype: str = "float32",
        data: Vector | None = None,
        scales: Vector | None = None,
    ) -> "Tensor":
        model.tensors.append(tflite_writing.Tensor(tuple(shape), dtype, data, scales))
        return cls(model, len(model.tensors) - 1)

    @property
    def shape(self) -> Shape:
        return self.model.tensors[self.index].shape

    @property
    def dtype(self) -> str:
        return self.model.tensors[self.index].dtype

    def constant(self, values: ArrayLike, dtype: str) -> "Tensor":
        array = np.atleast_1d(np.asarray(values, dtype))
        return Tensor.new(self.model, array.shape, dtype, Vector(array.nbytes, array.nbytes, [array.tobytes()]))

    def apply(
        self, kind: str, *others: "Tensor", shape: Shape | None = None, dtype: str | None = None, **options: float
    ) -> "Tensor":
        """Add an operator that takes this and the others. By default, its result is like this one."""
        result = Tensor.new(self.model, self.shape if shape is None else shape, dtype or self.dtype)
        self.model.operators.append(Operator(kind, [it.index for it in (self, *others)], result.index, options))
        return result

    def __add__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self._elementwise("ADD", other)

    def __sub__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self._elementwise("SUB", other)

    def __mul__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self._elementwise("MUL", other)

    def __truediv__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self._elementwise("DIV", other)

    def reshape(self, *shape: int) -> "Tensor":
        known = math.prod(size for size in shape if size != FREE)
        if FREE not in self.shape:
            shape = tuple(math.prod(self.shape) // known if size == FREE else size for size in shape)
            require(math.prod(shape) == math.prod(self.shape))
        return self.apply("RESHAPE", self.constant(shape, "int32"), shape=shape)

    def transpose(self, *axes: int) -> "Tensor":
        return self.apply("TRANSPOSE", self.constant(axes, "int32"), shape=tuple(self.shape[axis] for axis in axes))

    def rows(self, start: int, count: int) -> "Tensor":
        require(self.shape[0] == FREE or start + count <= self.shape[0])
        begin, shape = [start] + [0] * (len(self.shape) - 1), (count, *self.shape[1:])
        return self.apply("SLICE", self.constant(begin, "int32"), self.constant(shape, "int32"), shape=shape)

    def pad(self, *sides: tuple[int, int]) -> "Tensor":
        shape = tuple(size if size == FREE else size + sum(side) for size, side in zip(self.shape, sides, strict=True))
        return self.apply("PAD", self.constant(sides, "int32"), shape=shape)

    def mean(self, *axes: int) -> "Tensor":
        return self._reduced("MEAN", axes)

    def sum(self, *axes: int) -> "Tensor":
        return self._reduced("SUM", axes)

    def max(self, *axes: int) -> "Tensor":
        return self._reduced("REDUCE_MAX", axes)

    def cumsum(self, axis: int) -> "Tensor":
        return self.apply("CUMSUM", self.constant(axis, "int32"))

    def take(self, indices: "Tensor", axis: int = 0) -> "Tensor":
        return self.apply(
            "GATHER", indices, shape=(*self.shape[:axis], *indices.shape, *self.shape[axis + 1 :]), axis=axis
        )

    def sin(self) -> "Tensor":
        return self.apply("SIN")

    def tanh(self) -> "Tensor":
        return self.apply("TANH")

    def sigmoid(self) -> "Tensor":
        return self.apply("LOGISTIC")

    def activate(self, name: str) -> "Tensor":
        """`name` is as in config.json. XNNPACK fuses a ReLU into the operator before it."""
        return self.apply("RELU") if name == "relu" else self.apply("GELU", approximate=name != "gelu")

    def _reduced(self, kind: str, axes: Sequence[int]) -> "Tensor":
        shape = tuple(1 if axis in axes else size for axis, size in enumerate(self.shape))
        return self.apply(kind, self.constant(axes, "int32"), shape=shape, keep_dims=True)

    def _elementwise(self, kind: str, other: "Tensor | ArrayLike") -> "Tensor":
        operand = other if isinstance(other, Tensor) else self.constant(other, self.dtype)
        rank = max(len(self.shape), len(operand.shape))
        ours, theirs = ((1,) * (rank - len(shape)) + shape for shape in (self.shape, operand.shape))
        require(all(1 in pair or pair[0] == pair[1] for pair in zip(ours, theirs, strict=True)))
        return self.apply(kind, operand, shape=tuple(b if a == 1 else a for a, b in zip(ours, theirs, strict=True)))


def concatenate(first: Tensor, second: Tensor, axis: int) -> Tensor:
    shape = list(first.shape)
    shape[axis] += second.shape[axis]
    return first.apply("CONCATENATION", second, shape=tuple(shape), axis=axis)


def require(fits: bool) -> None:
    if not fits:
        raise ModelError("the shapes of its weights do not fit each other, or its config.json. Save the model again.")
