"""The layers that the families are written in. Tokens are rows of a matrix, and pictures are NHWC."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from tasklib.architectures.quantising import in_int8, input_rotation, rotated
from tasklib.architectures.tensor import FREE, Tensor, require
from tasklib.architectures.weights import Weights
from tasklib.core.tensors import Array, Shape
from tasklib.formats.tflite_writing import NewModel, Vector

_BATCH_NORM_EPSILON = 1e-5


class Builder:
    """With `int8`, linear layers have int8 weights, and XNNPACK gives each token's activations a scale of their own."""

    def __init__(self, weights: Weights, *, int8: bool) -> None:
        self.weights, self.model, self._int8 = weights, NewModel(), int8
        self._rotated: dict[int, Tensor] = {}
        """By the index of a tensor. A query, a key and a value share one."""

    def input(self, name: str, shape: Shape, dtype: str = "float32") -> Tensor:
        tensor = Tensor.new(self.model, shape, dtype)
        self.model.inputs[name] = tensor.index
        return tensor

    def output(self, name: str, x: Tensor) -> None:
        """Its shape must be fixed, since LiteRT.js sizes an output's buffer before the run."""
        assert FREE not in x.shape
        self.model.outputs[name] = x.index

    def weight(self, name: str) -> Tensor:
        [vector] = vectors = [_vector(shape := self.weights.shape(name))]
        self.weights.order([name], lambda rows: [rows], vectors, by_rows=True)
        return Tensor.new(self.model, shape, data=vector)

    def derived(self, names: Sequence[str], shape: Shape, make: Callable[..., Array]) -> Tensor:
        """A constant that `make` works out from some whole weights."""

        def made(*arrays: Array) -> list[Array]:
            return [make(*arrays).astype(np.float32).reshape(shape)]

        for name in names:
            self.weights.shape(name)
        self.weights.order(names, made, [vector := _vector(shape)], by_rows=False)
        return Tensor.new(self.model, shape, data=vector)

    def embedding(self, ids: Tensor, name: str) -> Tensor:
        if not self._int8:
            return self.weight(f"{name}.weight").take(ids)
        shape, values, scales = self._quantised(f"{name}.weight", in_int8)
        scales.length = scales.size  # Here they are a tensor, whose length is counted in bytes.
        rows = Tensor.new(self.model, shape, "int8", values).take(ids).apply("CAST", dtype="float32")
        return rows * Tensor.new(self.model, (shape[0], 1), data=scales).take(ids)

    def linear(self, x: Tensor, name: str, *, exact: bool = False) -> Tensor:
        """A head is `exact`: it is too small to gain from int8."""
        is_int8 = self._int8 and not exact
        if is_int8:
            shape, values, scales = self._quantised(f"{name}.weight", lambda rows: in_int8(rotated(rows)))
            x, weight = self._rotate(x), Tensor.new(self.model, shape, "int8", values, scales)
        else:
            weight = self.weight(f"{name}.weight")
        bias = self.weight(f"{name}.bias")
        require(weight.shape == (*bias.shape, x.shape[1]))
        return x.apply(
            "FULLY_CONNECTED", weight, bias, shape=(x.shape[0], *bias.shape), asymmetric_quantize_inputs=is_int8
        )

    def layer_norm(self, x: Tensor, name: str, epsilon: float) -> Tensor:
        centred = x - x.mean(1)
        normal = centred * ((centred * centred).mean(1) + epsilon).apply("RSQRT")
        return normal * self.weight(f"{name}.weight") + self.weight(f"{name}.bias")

    def attention(self, query: Tensor, key: Tensor, value: Tensor, heads: int, bias: Tensor | None = None) -> Tensor:
        width = query.shape[1]
        require(width % heads == 0 and key.shape[1] == value.shape[1] == width)
        depth = width // heads
        q, k, v = (x.reshape(FREE, heads, depth).transpose(1, 0, 2) for x in (query * depth**-0.5, key, value))
        scores = q.apply("BATCH_MATMUL", k, shape=(heads, q.shape[1], k.shape[1]), adj_y=True)
        shares = (scores + bias if bias else scores).apply("SOFTMAX", beta=1)
        return shares.apply("BATCH_MATMUL", v, shape=q.shape).transpose(1, 0, 2).reshape(FREE, width)

    def convolution(self, x: Tensor, name: str, stride: int = 1, *, batch_norm: str | None = None) -> Tensor:
        """One with a batch norm pads by half its kernel, and has the norm folded in. Any other has a bias."""
        outputs, inputs, *kernel = self.weights.shape(f"{name}.weight")
        require(inputs == x.shape[3] and len(kernel) == 2 and kernel[0] == kernel[1])
        shape, margin = (outputs, *kernel, inputs), 0
        if batch_norm:
            gain, offset, mean, variance = (
                f"{batch_norm}.{it}" for it in ("weight", "bias", "running_mean", "running_var")
            )
            require(all(self.weights.shape(it) == (outputs,) for it in (gain, offset, mean, variance)))
            weight = self.derived([f"{name}.weight", gain, variance], shape, _folded_kernel)
            bias, margin = self.derived([offset, mean, gain, variance], (outputs,), _folded_bias), kernel[0] // 2
        else:
            weight, bias = self.derived([f"{name}.weight"], shape, _channels_last), self.weight(f"{name}.bias")
            require(bias.shape == (outputs,))
        return _slide("CONV_2D", x, [weight, bias], kernel[0], stride, margin, outputs)

    def max_pool(self, x: Tensor, size: int, stride: int) -> Tensor:
        """It pads with zeros, so it must follow a ReLU."""
        return _slide("MAX_POOL_2D", x, [], size, stride, size // 2, x.shape[3], width=size, height=size)

    def _rotate(self, x: Tensor) -> Tensor:
        if x.index not in self._rotated:
            matrix = input_rotation(width := x.shape[1])
            operands = x.constant(matrix, "float32"), x.constant(np.zeros(len(matrix)), "float32")
            blocks = x.reshape(FREE, len(matrix)).apply("FULLY_CONNECTED", *operands)
            self._rotated[x.index] = blocks.reshape(FREE, width)
        return self._rotated[x.index]

    def _quantised(self, name: str, make: Callable[[Array], tuple[Array, Array]]) -> tuple[Shape, Vector, Vector]:
        shape = self.weights.shape(name)
        require(len(shape) == 2)
        values, scales = Vector(math.prod(shape), math.prod(shape)), Vector(shape[0], 4 * shape[0])
        self.weights.order([name], make, [values, scales], by_rows=True)
        return shape, values, scales


def _vector(shape: Shape) -> Vector:
    return Vector(4 * math.prod(shape), 4 * math.prod(shape))


def _slide(
    kind: str,
    x: Tensor,
    operands: Sequence[Tensor],
    kernel: int,
    stride: int,
    margin: int,
    channels: int,
    **options: int,
) -> Tensor:
    """TFLite's own padding is lopsided where there is a stride, and PyTorch's is not."""
    if margin:
        x = x.pad((0, 0), (margin, margin), (margin, margin), (0, 0))
    height, width = (size if size == FREE else (size - kernel) // stride + 1 for size in x.shape[1:3])
    require(0 not in (height, width))
    shape = (1, height, width, channels)
    return x.apply(kind, *operands, shape=shape, dtype=None, valid=True, stride_w=stride, stride_h=stride, **options)


def _channels_last(kernel: Array) -> Array:
    return kernel.transpose(0, 2, 3, 1)


def _folded_kernel(kernel: Array, gain: Array, variance: Array) -> Array:
    return _channels_last(kernel * (gain / np.sqrt(variance + _BATCH_NORM_EPSILON)).reshape(-1, 1, 1, 1))


def _folded_bias(offset: Array, mean: Array, gain: Array, variance: Array) -> Array:
    return np.asarray(offset - mean * gain / np.sqrt(variance + _BATCH_NORM_EPSILON))
