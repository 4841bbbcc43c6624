"""BERT (Devlin et al., 2018), and RoBERTa and XLM-R, which differ only in their positions and their classifier."""

from functools import partial

from tasklib.architectures.builder import Builder
from tasklib.architectures.config import Config
from tasklib.architectures.tensor import Tensor
from tasklib.architectures.text import Encoder, LayerNames, add_head, embed, encode, two_layer_classifier

_NAMES = LayerNames(
    query="attention.self.query",
    key="attention.self.key",
    value="attention.self.value",
    attended="attention.output.dense",
    first_norm="attention.output.LayerNorm",
    wide="intermediate.dense",
    narrow="output.dense",
    second_norm="output.LayerNorm",
)


def bert(b: Builder, config: Config) -> None:
    def classify(first: Tensor) -> Tensor:
        return b.linear(b.linear(first, "pooler.dense", exact=True).tanh(), "classifier", exact=True)

    x, _, longest = embed(b)
    add_head(b, config, encode(b, config, x, encoder_of(config, _NAMES)), longest, classify)


def roberta(b: Builder, config: Config) -> None:
    x, _, longest = embed(b, first_position=config.choice("pad_token_id", 1) + 1)
    add_head(b, config, encode(b, config, x, encoder_of(config, _NAMES)), longest, partial(two_layer_classifier, b))


def encoder_of(config: Config, names: LayerNames) -> Encoder:
    config.choice("position_embedding_type", "absolute")
    return Encoder(
        "encoder.layer.{}",
        names,
        layer_count=config.number("num_hidden_layers", 12),
        heads=config.number("num_attention_heads", 12),
        activation=config.activation("hidden_act"),
        epsilon=config.number("layer_norm_eps", 1e-12),
    )
