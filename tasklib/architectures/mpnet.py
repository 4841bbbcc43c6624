"""MPNet (Song et al., 2020): RoBERTa's layers, with T5's bias for the distance between two tokens."""

from functools import partial

import numpy as np

from tasklib.architectures.bert import encoder_of
from tasklib.architectures.builder import Builder
from tasklib.architectures.config import Config
from tasklib.architectures.tensor import FREE, require
from tasklib.architectures.text import LayerNames, add_head, embed, encode, two_layer_classifier
from tasklib.core.tensors import Array

_NAMES = LayerNames(
    query="attention.attn.q",
    key="attention.attn.k",
    value="attention.attn.v",
    attended="attention.attn.o",
    first_norm="attention.LayerNorm",
    wide="intermediate.dense",
    narrow="output.dense",
    second_norm="output.LayerNorm",
)
_BIAS = "encoder.relative_attention_bias.weight"
_BUCKETS = 32
_STEPS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91)
"""The least distance in each bucket of one direction. From 8 on they grow by a factor of √2."""


def mpnet(b: Builder, config: Config) -> None:
    config.choice("relative_attention_num_buckets", _BUCKETS)
    encoder = encoder_of(config, _NAMES)
    x, positions, longest = embed(b, first_position=2)
    require(b.weights.shape(_BIAS) == (_BUCKETS, encoder.heads))
    distances = np.arange(1 - longest, longest)
    by_distance = b.derived([_BIAS], (encoder.heads, len(distances)), lambda table: table[_buckets(distances)].T)
    bias = by_distance.take(positions.reshape(1, FREE) - positions.reshape(FREE, 1) + (longest - 1), axis=1)
    add_head(b, config, encode(b, config, x, encoder, bias), longest, partial(two_layer_classifier, b))


def _buckets(distances: Array) -> Array:
    """A distance is from the query to the key."""
    return np.asarray(np.searchsorted(_STEPS, np.abs(distances), "right") - 1 + len(_STEPS) * (distances > 0))
