"""A tiny DistilBERT checkpoint, written from the description of the safetensors format."""

import json

import numpy as np

VOCAB = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "film"]
CONFIG = {
    "architectures": ["DistilBertForSequenceClassification"],
    "model_type": "distilbert",
    "vocab_size": len(VOCAB),
    "n_layers": 1,
    "n_heads": 2,
    "id2label": {"0": "no", "1": "yes"},
}


def weights(odds=0.0):
    """Its classifier ignores the text, so the score of "yes" is the sigmoid of `odds`."""
    random = np.random.default_rng(0)
    layers = [f"attention.{name}_lin" for name in ("q", "k", "v", "out")] + ["ffn.lin1", "ffn.lin2"]
    norms = ["embeddings.LayerNorm", "transformer.layer.0.sa_layer_norm", "transformer.layer.0.output_layer_norm"]
    linears = [*(f"distilbert.transformer.layer.0.{name}" for name in layers), "pre_classifier"]
    shapes = {f"distilbert.embeddings.{name}_embeddings.weight": (16, 8) for name in ("word", "position")}
    shapes |= {f"distilbert.{name}.{part}": (8,) for name in norms for part in ("weight", "bias")}
    shapes |= {f"{name}.weight": (8, 8) for name in linears} | {f"{name}.bias": (8,) for name in linears}
    tensors = {name: random.normal(size=shape) for name, shape in shapes.items()}
    return tensors | {"classifier.weight": np.zeros((2, 8)), "classifier.bias": np.array([0, odds])}


def safetensors(tensors, **changes):
    """`changes` go into the header's entry of the last tensor."""
    header, end = {}, 0
    for name, values in tensors.items():
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": [end, end := end + 4 * values.size]}
    header[name] |= changes
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + b"".join(it.astype("<f4").tobytes() for it in tensors.values())


def files(odds=0.0, **settings):
    return {
        "config.json": json.dumps(CONFIG | settings).encode(),
        "vocab.txt": "\n".join(VOCAB).encode(),
        "model.safetensors": safetensors(weights(odds)),
    }
