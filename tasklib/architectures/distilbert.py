"""DistilBERT (Sanh et al., 2019): BERT with half the layers, no segments, and other names."""

from tasklib.architectures.builder import Builder
from tasklib.architectures.config import Config
from tasklib.architectures.tensor import Tensor
from tasklib.architectures.text import Encoder, LayerNames, add_head, embed, encode

_NAMES = LayerNames(
    query="attention.q_lin",
    key="attention.k_lin",
    value="attention.v_lin",
    attended="attention.out_lin",
    first_norm="sa_layer_norm",
    wide="ffn.lin1",
    narrow="ffn.lin2",
    second_norm="output_layer_norm",
)


def distilbert(b: Builder, config: Config) -> None:
    def classify(first: Tensor) -> Tensor:
        return b.linear(b.linear(first, "pre_classifier", exact=True).activate("relu"), "classifier", exact=True)

    encoder = Encoder(
        "transformer.layer.{}",
        _NAMES,
        layer_count=config.number("n_layers", 6),
        heads=config.number("n_heads", 12),
        activation=config.activation("activation"),
        epsilon=1e-12,
    )
    x, _, longest = embed(b)  # Sinusoidal positions are stored as learnt ones are.
    add_head(b, config, encode(b, config, x, encoder), longest, classify)
