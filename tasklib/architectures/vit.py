"""The Vision Transformer (Dosovitskiy et al., 2020), and DINOv2 (Oquab et al., 2023), which scales each branch."""

import math

import numpy as np

from tasklib.architectures.builder import Builder
from tasklib.architectures.config import Config
from tasklib.architectures.tensor import FREE, Tensor, concatenate, require
from tasklib.core.errors import ModelError
from tasklib.core.geometry import Size
from tasklib.core.tensors import Array

_POSITIONS = "embeddings.position_embeddings"
_PATCHES = "embeddings.patch_embeddings.projection"
_MOST_PATCHES = 4096
_AS_IN_VIT = {
    r"\.norm1\.": ".layernorm_before.",
    r"\.norm2\.": ".layernorm_after.",
    r"\.mlp\.fc1\.": ".intermediate.dense.",
    r"\.mlp\.fc2\.": ".output.dense.",
}


def vit(b: Builder, config: Config) -> None:
    side = config.number("image_size", 224)
    is_classifier = config.head == "picture classifier"
    x = _encode(b, config, _embed(b, (side, side)), 1e-12, only_first=is_classifier)
    if is_classifier:
        b.output("logits", b.linear(x, "classifier", exact=True))
        return
    b.output("last_hidden_state", x.reshape(1, *x.shape))
    if "pooler.dense.weight" in b.weights:
        config.choice("pooler_act", "tanh")
        b.output("pooler_output", b.linear(x.rows(0, 1), "pooler.dense", exact=True).tanh())


def dinov2(b: Builder, config: Config) -> None:
    config.choice("use_swiglu_ffn", False)
    b.weights.rename(_AS_IN_VIT)
    side = config.number("image_size", 224)
    x = _encode(b, config, _embed(b, config.picture_size or (side, side)), 1e-6, only_first=False)
    if config.head == "picture classifier":
        both = concatenate(x.rows(0, 1), x.rows(1, x.shape[0] - 1).mean(0), axis=1)
        b.output("logits", b.linear(both, "classifier", exact=True))
    else:
        b.output("last_hidden_state", x.reshape(1, *x.shape))


def _embed(b: Builder, size: Size) -> Tensor:
    width, channels, patch, _ = b.weights.shape(f"{_PATCHES}.weight")
    patches = b.convolution(b.input("pixel_values", (1, size[1], size[0], channels)), _PATCHES, stride=patch)
    _, rows, columns, _ = patches.shape
    if not 0 < rows * columns <= _MOST_PATCHES:
        raise ModelError(f"its pictures have {rows * columns:,} patches, and the limit is {_MOST_PATCHES:,}.")
    _, count, _ = shape = b.weights.shape(_POSITIONS)
    require(shape == (1, math.isqrt(count - 1) ** 2 + 1, width))
    positions = b.derived([_POSITIONS], (1 + rows * columns, width), lambda it: _resized(it[0], rows, columns))
    return concatenate(b.weight("embeddings.cls_token").reshape(1, width), patches.reshape(FREE, width), 0) + positions


def _encode(b: Builder, config: Config, x: Tensor, usual_epsilon: float, *, only_first: bool) -> Tensor:
    def scaled(branch: Tensor, name: str) -> Tensor:
        return branch * b.weight(name) if name in b.weights else branch

    config.choice("qkv_bias", True)
    heads, count = config.number("num_attention_heads", 12), config.number("num_hidden_layers", 12)
    activation, epsilon = config.activation("hidden_act"), config.number("layer_norm_eps", usual_epsilon)
    for number in range(count):
        layer = f"encoder.layer.{number}"
        asking = source = b.layer_norm(x, f"{layer}.layernorm_before", epsilon)
        if only_first and number == count - 1:
            x, asking = x.rows(0, 1), asking.rows(0, 1)
        query = b.linear(asking, f"{layer}.attention.attention.query")
        key, value = (b.linear(source, f"{layer}.attention.attention.{name}") for name in ("key", "value"))
        attended = b.linear(b.attention(query, key, value, heads), f"{layer}.attention.output.dense")
        x += scaled(attended, f"{layer}.layer_scale1.lambda1")
        wide = b.linear(b.layer_norm(x, f"{layer}.layernorm_after", epsilon), f"{layer}.intermediate.dense")
        x += scaled(b.linear(wide.activate(activation), f"{layer}.output.dense"), f"{layer}.layer_scale2.lambda1")
    return b.layer_norm(x, "layernorm", epsilon)


def _resized(positions: Array, rows: int, columns: int) -> Array:
    """Fit the patches' positions, which follow the first token's, to another grid."""
    side = math.isqrt(len(positions) - 1)
    down = (_bicubic(side, rows) @ positions[1:].reshape(side, -1)).reshape(rows, side, -1)
    return np.concatenate([positions[:1], (_bicubic(side, columns) @ down).reshape(rows * columns, -1)])


def _bicubic(old: int, new: int) -> Array:
    """The matrix of PyTorch's bicubic interpolation, which repeats the edge and does not antialias."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    neighbours = np.floor(centres).astype(int)[:, np.newaxis] + np.arange(-1, 3)
    d, a = np.abs(neighbours - centres[:, np.newaxis]), -0.75
    weights = np.where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, a * (((d - 5) * d + 8) * d - 4))
    matrix = np.zeros((new, old), np.float32)
    np.add.at(matrix, (np.arange(new)[:, np.newaxis], neighbours.clip(0, old - 1)), weights)
    return matrix
