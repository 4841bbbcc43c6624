"""From pixels to the tensor that a model takes: its layout, its order of colours, and its scaling."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tasklib.core.errors import ModelError, listed
from tasklib.core.geometry import Size
from tasklib.core.recipe import PictureRecipe
from tasklib.core.tensors import DTYPES, Array, Shape, Signature, TensorSpec
from tasklib.processing.network import wrong_task_error

LUMA = np.array([0.299, 0.587, 0.114], np.float32)

_CHANNEL_COUNTS = (1, 3)
_RGB = (0, 1, 2)
_MNIST_SIZE = (28, 28)


@dataclass(frozen=True)
class PictureInput:
    """What a model's signature says of the picture that it takes."""

    spec: TensorSpec
    channels: int
    channels_first: bool
    fixed_size: Size | None
    masks: tuple[TensorSpec, ...]
    """The inputs beside the picture that mark its padding, as DETR has."""

    @property
    def required_options(self) -> list[str]:
        """Only bytes can be passed as they are. Any other type needs to be told its range."""
        needs_scaling = DTYPES[self.spec.datatype].kind == "f" or self.spec.datatype == "INT8"
        return ["mean", "std"] if needs_scaling else []

    def channels_last(self, output: Array) -> Array:
        """Take a grid out of a batch of one that is laid out as the input is."""
        return np.moveaxis(output[0], 0, -1) if self.channels_first else np.asarray(output[0])


def picture_input(signature: Signature, recipe: PictureRecipe) -> PictureInput:
    """Describe the input of a model that takes one picture, or raise `ModelError`."""
    if signature.inputs:
        spec, *others = signature.inputs
        is_alone = all(other.name == "pixel_mask" for other in others)
        shape = _in_four_axes(spec, recipe.size) if is_alone and spec.datatype in DTYPES else None
        if shape:
            channels_first = _has_channels_first(shape, signature.outputs[0].shape)
            if channels_first:
                _, channels, height, width = shape
            else:
                _, height, width, channels = shape
            if channels == -1:
                channels = recipe.channel_count or 3
            if channels in _CHANNEL_COUNTS:
                fixed_size = (width, height) if min(width, height) > 0 else None
                return PictureInput(spec, channels, channels_first, fixed_size, tuple(others))
    raise wrong_task_error(signature, "one picture as its input")


def _in_four_axes(spec: TensorSpec, size: Size | None) -> Shape | None:
    """Return the shape as NHWC or NCHW. Models of digits take grey pixels with no axis for the channel, or in a row."""
    shape = spec.shape or ()
    if len(shape) == 4:
        return shape
    if not (shape and shape[0] in (1, -1) and spec.datatype in ("FP32", "FP16", "FP64", "UINT8", "INT8")):
        return None
    if len(shape) == 3 and (shape[1] == shape[2] > 4 or shape[:0:-1] == size):
        return (*shape, 1)
    width, height = size or _MNIST_SIZE
    return (shape[0], height, width, 1) if shape[1:] == (width * height,) else None


def _has_channels_first(shape: Shape, output: Shape | None) -> bool:
    if shape[3] != -1 or shape[1] != -1:
        return shape[3] not in _CHANNEL_COUNTS and (shape[1] in _CHANNEL_COUNTS or shape[3] != -1)
    # Only PyTorch's exporters leave every axis free. A convolution fails on the other order, so a mistake would show.
    return not (output and len(output) == 4 and output[1] == -1 and output[3] in _CHANNEL_COUNTS)


class PixelFeed:
    """Turns pixels of any size into a model's inputs."""

    def __init__(self, taken: PictureInput, recipe: PictureRecipe) -> None:
        if recipe.unapplied:
            raise ModelError(
                f"its preprocessor_config.json sets {listed(recipe.unapplied)}, which tasklib does not apply. "
                "If its pictures can do without that, remove it from the file."
            )
        self._input = taken
        self._dtype = DTYPES[taken.spec.datatype]
        self._colour_order = (2, 1, 0) if recipe.channels == "bgr" else _RGB
        self._gains, self._biases = _scaling(taken, recipe)
        self._is_scaled_alike = len(set(self._gains)) == len(set(self._biases)) == 1
        self._is_unscaled = self._is_scaled_alike and (self._gains[0], self._biases[0]) == (1, 0)

    def tensors(self, pixels: Array, frame: Size | None = None) -> list[Array]:
        """With a `frame`, the values are filled up to that size with zeros."""
        height, width, _ = pixels.shape
        tensor = self._picture(pixels)
        if frame:
            rows, columns, none = (0, frame[1] - height), (0, frame[0] - width), (0, 0)
            sides = [none, none, rows, columns] if self._input.channels_first else [none, rows, columns, none]
            tensor = np.pad(tensor, sides)
        declared = self._input.spec.shape or ()
        if len(declared) < 4:
            tensor = tensor.reshape(1, *declared[1:])
        return [tensor, *(_pixel_mask(mask, (width, height), frame or (width, height)) for mask in self._input.masks)]

    def _picture(self, pixels: Array) -> Array:
        if self._is_unscaled:
            return self._arranged(pixels, self._dtype)
        values = self._arranged(pixels, np.dtype(np.float32))
        # At once, or else plane by plane, because numpy is several times slower over an innermost axis of three.
        parts = [values] if self._is_scaled_alike else list(self._planes_of(values))
        for part, gain, bias in zip(parts, self._gains, self._biases, strict=False):
            part *= gain
            if bias:
                part += bias
        if self._dtype.kind != "f":
            limits = np.iinfo(self._dtype)
            values = np.clip(np.rint(values), limits.min, limits.max)
        return values.astype(self._dtype, copy=False)

    def _arranged(self, pixels: Array, dtype: np.dtype[Any]) -> Array:
        """Copy the pixels into the model's layout and order of colours."""
        height, width, depth = pixels.shape
        channels = self._input.channels
        shape = (1, channels, height, width) if self._input.channels_first else (1, height, width, channels)
        if depth == channels and self._colour_order == _RGB and not self._input.channels_first:
            return pixels.astype(dtype, order="C")[np.newaxis]
        rows = pixels.reshape(-1, depth)
        planes = [rows[:, :3] @ LUMA] if channels == 1 else [rows[:, index] for index in self._colour_order]
        tensor = np.empty(shape, dtype)
        for target, plane in zip(self._planes_of(tensor), planes, strict=True):
            target[:] = plane
        return tensor

    def _planes_of(self, tensor: Array) -> Array:
        """Return a view of a tensor with a flat row for each channel."""
        channels = self._input.channels
        return tensor.reshape(channels, -1) if self._input.channels_first else tensor.reshape(-1, channels).T


def takes_plain_pixels(spec: TensorSpec, recipe: PictureRecipe) -> bool:
    """A mean of 0 and a std of 1 on a uint8 input mean plain pixels, whatever its quantisation."""
    return spec.datatype == "UINT8" and set(recipe.mean or [0]) == {0} and set(recipe.std or [1]) == {1}


def _scaling(taken: PictureInput, recipe: PictureRecipe) -> tuple[list[float], list[float]]:
    """Fold normalisation and quantisation into one gain and one bias for each channel."""
    mean, std = recipe.mean or (0.0,), recipe.std or (1.0,)
    if len(mean) not in (1, taken.channels) or len(std) not in (1, taken.channels) or 0 in std:
        raise ModelError(f"`mean` {mean} and `std` {std} must have 1 or {taken.channels} values, and `std` no zero.")
    gain = np.broadcast_to(np.divide(1, std), taken.channels)
    bias = -np.multiply(mean, gain)
    quantization = taken.spec.quantization
    if quantization and not takes_plain_pixels(taken.spec, recipe):
        gain = gain / quantization.scale
        bias = bias / quantization.scale + quantization.zero_point
    return gain.tolist(), bias.tolist()


def _pixel_mask(mask: TensorSpec, picture: Size, frame: Size) -> Array:
    """Mark where in the frame the picture lies. The mask may have a fixed size of its own."""
    _, rows, columns = mask.shape if mask.shape and len(mask.shape) == 3 else (1, -1, -1)
    rows = rows if rows > 0 else frame[1]
    columns = columns if columns > 0 else frame[0]
    marks = np.zeros((1, rows, columns), DTYPES[mask.datatype])
    marks[:, : math.ceil(rows * picture[1] / frame[1]), : math.ceil(columns * picture[0] / frame[0])] = 1
    return marks
