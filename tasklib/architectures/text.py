"""What the text families share: their inputs, the layer of the original Transformer, and the heads."""

from collections.abc import Callable
from typing import NamedTuple

from tasklib.architectures.builder import Builder
from tasklib.architectures.config import Config
from tasklib.architectures.tensor import FREE, Tensor, require

_LONGEST = 512
"""No task reads more tokens at once."""


class LayerNames(NamedTuple):
    query: str
    key: str
    value: str
    attended: str
    first_norm: str
    wide: str
    narrow: str
    second_norm: str


class Encoder(NamedTuple):
    """`layer` is the name of each layer, with {} for its number."""

    layer: str
    names: LayerNames
    layer_count: int
    heads: int
    activation: str
    epsilon: float


class Embedded(NamedTuple):
    x: Tensor
    positions: Tensor
    longest: int


def embed(b: Builder, first_position: int = 0) -> Embedded:
    """One text runs at a time and is never padded, so there is no mask."""
    ids = b.input("input_ids", (1, FREE), "int32").reshape(FREE)
    positions = b.input("position_ids", (1, FREE), "int32").reshape(FREE)
    count, *width = b.weights.shape(name := "embeddings.position_embeddings.weight")
    longest = min(count - first_position, _LONGEST)
    require(longest > 0)
    table = b.derived([name], (longest, *width), lambda rows: rows[first_position : first_position + longest])
    x = b.embedding(ids, "embeddings.word_embeddings") + table.take(positions)
    if (name := "embeddings.token_type_embeddings.weight") in b.weights:
        types = b.weight(name)
        x += types if types.shape[0] == 1 else types.take(b.input("token_type_ids", (1, FREE), "int32").reshape(FREE))
    return Embedded(x, positions, longest)


def encode(b: Builder, config: Config, x: Tensor, encoder: Encoder, bias: Tensor | None = None) -> Tensor:
    x = b.layer_norm(x, "embeddings.LayerNorm", encoder.epsilon)
    for number in range(encoder.layer_count):
        names, source = LayerNames(*(f"{encoder.layer.format(number)}.{name}" for name in encoder.names)), x
        if number == encoder.layer_count - 1 and config.head == "text classifier" and not bias:
            x = x.rows(0, 1)  # Only the first token is read.
        query, key, value = b.linear(x, names.query), b.linear(source, names.key), b.linear(source, names.value)
        attended = b.linear(b.attention(query, key, value, encoder.heads, bias), names.attended)
        x = b.layer_norm(x + attended, names.first_norm, encoder.epsilon)
        wide = b.linear(x, names.wide).activate(encoder.activation)
        x = b.layer_norm(x + b.linear(wide, names.narrow), names.second_norm, encoder.epsilon)
    return x


def add_head(b: Builder, config: Config, x: Tensor, longest: int, classify: Callable[[Tensor], Tensor]) -> None:
    """An output with a row for each token is padded to the longest text. An encoder's would be large, so it pools."""

    def padded(rows: Tensor) -> Tensor:
        return rows.pad((0, longest), (0, 0)).rows(0, longest)

    if config.head == "text classifier":
        b.output("logits", classify(x.rows(0, 1)))
    elif config.head == "answerer":
        both = padded(b.linear(x, "qa_outputs", exact=True)).transpose(1, 0)
        b.output("start_logits", both.rows(0, 1))
        b.output("end_logits", both.rows(1, 1))
    elif config.head == "token classifier":
        b.output("logits", padded(b.linear(x, "classifier", exact=True)).reshape(1, longest, FREE))
    else:
        for pooling, vector in (("mean", x.mean(0)), ("cls", x.rows(0, 1)), ("max", x.max(0))):
            b.output(f"{pooling}_pooled", vector)


def two_layer_classifier(b: Builder, first: Tensor) -> Tensor:
    """RoBERTa's and MPNet's."""
    return b.linear(b.linear(first, "classifier.dense", exact=True).tanh(), "classifier.out_proj", exact=True)
