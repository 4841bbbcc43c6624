"""DETR (Carion et al., 2020): a ResNet, a Transformer over its cells, and a box for each of some learnt queries."""

import math

import numpy as np

from tasklib.architectures import resnet
from tasklib.architectures.builder import Builder
from tasklib.architectures.config import Config
from tasklib.architectures.tensor import FREE, Tensor, concatenate

_EPSILON = 1e-5
_RESNETS = ("resnet50", "resnet18", "resnet34", "resnet101", "resnet152")
_TIMM_TO_TRANSFORMERS = {
    r"^backbone\.(conv_encoder\.)?model\.": "",
    r"^conv1\.": "embedder.embedder.convolution.",
    r"^bn1\.": "embedder.embedder.normalization.",
    **{rf"^layer{stage + 1}\.": f"encoder.stages.{stage}.layers." for stage in range(4)},
    **{rf"\.conv{layer + 1}\.": f".layer.{layer}.convolution." for layer in range(3)},
    **{rf"\.bn{layer + 1}\.": f".layer.{layer}.normalization." for layer in range(3)},
    r"\.downsample\.0\.": ".shortcut.convolution.",
    r"\.downsample\.1\.": ".shortcut.normalization.",
}


def detr(b: Builder, config: Config) -> None:
    def attend(x: Tensor, name: str, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        q, k, v = b.linear(query, f"{name}.q_proj"), b.linear(key, f"{name}.k_proj"), b.linear(value, f"{name}.v_proj")
        attended = b.linear(b.attention(q, k, v, heads), f"{name}.out_proj")
        return b.layer_norm(x + attended, f"{name}_layer_norm", _EPSILON)

    def feed_forward(x: Tensor, layer: str) -> Tensor:
        wide = b.linear(x, f"{layer}.fc1").activate(config.activation("activation_function", "relu"))
        return b.layer_norm(x + b.linear(wide, f"{layer}.fc2"), f"{layer}.final_layer_norm", _EPSILON)

    _check_settings(config)
    b.weights.rename(_TIMM_TO_TRANSFORMERS)
    grid = b.convolution(resnet.backbone(b), "input_projection")
    cells, places = (it.reshape(FREE, grid.shape[3]) for it in (grid, _sine_positions(grid)))
    for number in range(config.number("encoder_layers", 6)):
        layer, placed, heads = f"encoder.layers.{number}", cells + places, config.number("encoder_attention_heads", 8)
        cells = feed_forward(attend(cells, f"{layer}.self_attn", placed, placed, cells, heads), layer)

    queries, keys = b.weight("query_position_embeddings.weight"), cells + places
    x = queries * (cells.rows(0, 1) * 0)  # Zeros that are no constant, which XNNPACK would not take as a first operand.
    for number in range(config.number("decoder_layers", 6)):
        layer, placed, heads = f"decoder.layers.{number}", x + queries, config.number("decoder_attention_heads", 8)
        x = attend(x, f"{layer}.self_attn", placed, placed, x, heads)
        x = feed_forward(attend(x, f"{layer}.encoder_attn", x + queries, keys, cells, heads), layer)

    x = box = b.layer_norm(x, "decoder.layernorm", _EPSILON)
    for number in range(2):
        box = b.linear(box, f"bbox_predictor.layers.{number}", exact=True).activate("relu")
    b.output("logits", b.linear(x, "class_labels_classifier", exact=True).reshape(1, x.shape[0], FREE))
    b.output("pred_boxes", b.linear(box, "bbox_predictor.layers.2", exact=True).sigmoid().reshape(1, x.shape[0], 4))


def _check_settings(config: Config) -> None:
    config.choice("position_embedding_type", "sine")
    config.choice("dilation", False)
    config.choice("backbone", *_RESNETS, "microsoft/resnet-50")
    if backbone := config.within("backbone_config"):
        backbone.choice("model_type", "resnet", "timm_backbone")
        backbone.choice("backbone", *_RESNETS)
        backbone.choice("output_stride", 32)
        resnet.check_settings(backbone)


def _sine_positions(grid: Tensor) -> Tensor:
    """Half of the channels tell a cell's row and half its column, by sines and cosines in turn."""
    half = grid.shape[3] // 2
    frequencies = 2 * math.pi / 10_000 ** (np.arange(half) // 2 * 2 / half)
    phases = np.arange(half) % 2 * math.pi / 2
    ones = grid.mean(3) * 0 + 1
    down, across = ((ones.cumsum(axis) / ones.sum(axis) * frequencies + phases).sin() for axis in (1, 2))
    return concatenate(down, across, axis=3)
