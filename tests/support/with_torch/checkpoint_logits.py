"""Saves tiny random checkpoints of every family and head, and what `transformers` gives for them and for real ones.

Usage: checkpoint_logits.py FOLDER [NAME=REAL_FOLDER ...]
"""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers as t

SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
TEXT = SMALL | {"vocab_size": 90, "max_position_embeddings": 202}
RESNET = {"embedding_size": 8, "hidden_sizes": [16, 32, 32, 64], "depths": [1, 2, 1, 1], "num_labels": 3}
TEXT_CONFIGS = {
    "Bert": TEXT,
    "DistilBert": {"dim": 32, "n_layers": 2, "n_heads": 4, "hidden_dim": 48, "vocab_size": 90, "activation": "relu"},
    "Roberta": TEXT | {"type_vocab_size": 1},
    "XLMRoberta": TEXT | {"hidden_act": "gelu_new", "layer_norm_eps": 1e-3},
    "MPNet": TEXT,
}
TEXT_HEADS = ("Model", "ForSequenceClassification", "ForQuestionAnswering", "ForTokenClassification")
PICTURE_CONFIGS = {
    "ViT": SMALL | {"image_size": 64, "patch_size": 16},
    "Dinov2": {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "image_size": 98, "patch_size": 14},
    "ResNet": RESNET,
}
DETR = {"d_model": 32, "encoder_layers": 2, "decoder_layers": 2, "encoder_ffn_dim": 48, "decoder_ffn_dim": 48}
OUTPUTS = ("logits", "pred_boxes", "start_logits", "end_logits", "last_hidden_state", "pooler_output")


def tiny_models():
    for configs, heads in ((TEXT_CONFIGS, TEXT_HEADS), (PICTURE_CONFIGS, ("Model", "ForImageClassification"))):
        for family, settings in configs.items():
            for head in heads:
                yield family + head, getattr(t, family + head)(getattr(t, f"{family}Config")(**settings))
    yield "BertForMaskedLM", t.BertForMaskedLM(t.BertConfig(**TEXT))
    yield "basic-ResNet", t.ResNetForImageClassification(t.ResNetConfig(**RESNET, layer_type="basic"))
    backbone = t.ResNetConfig(**RESNET, out_features=["stage4"])
    yield (
        "DetrForObjectDetection",
        t.DetrForObjectDetection(t.DetrConfig(**DETR, backbone_config=backbone, num_queries=7)),
    )


def shaken(model):
    """New models have norms of one and biases of zero, which would hide a mistake with either."""
    for name, values in model.state_dict().items():
        if values.is_floating_point():
            values += torch.rand_like(values) / 2 if name.endswith("running_var") else torch.randn_like(values) / 10
    return model.eval()


def inputs_for(config, is_tiny):
    if hasattr(config, "vocab_size"):
        for length in (150, 3, 40):
            ids = {"input_ids": torch.randint(5, 90, (1, length)) + (0 if is_tiny else 2000)}
            has_types = getattr(config, "type_vocab_size", 0) > 1
            yield ids | ({"token_type_ids": (torch.arange(length) > length // 2).long()[None]} if has_types else {})
        return
    side = 224 if not is_tiny else 98 if config.model_type == "dinov2" else 64
    for size in [(side, side), (side + 37, side + 70)][: 2 if config.model_type in ("resnet", "detr") else 1]:
        yield {"pixel_values": torch.randn(1, 3, *size)}


def record(model, path, is_tiny):
    model = model.bert if type(model) is t.BertForMaskedLM else model
    arrays = {}
    for number, inputs in enumerate(inputs_for(model.config, is_tiny)):
        found = model(**inputs)
        named = inputs | {name: found[name] for name in OUTPUTS if name in found}
        if (tokens := named.get("last_hidden_state")) is not None:
            named |= {"mean_pooled": tokens.mean(1), "cls_pooled": tokens[:, 0], "max_pooled": tokens.amax(1)}
        arrays |= {f"{number} {name}": values.float().numpy() for name, values in named.items()}
    np.savez(path, **arrays)


torch.manual_seed(0)
torch.set_grad_enabled(False)
folder = Path(sys.argv[1])
for name, model in tiny_models():
    shaken(model).save_pretrained(folder / name)
    record(model, folder / f"{name}.npz", is_tiny=True)
for name, dtype, shard in (
    ("float16", torch.float16, "1GB"),
    ("bfloat16", torch.bfloat16, "1GB"),
    ("sharded", torch.float32, "20KB"),
):
    model = shaken(t.BertForSequenceClassification(t.BertConfig(**TEXT))).to(dtype)
    model.save_pretrained(folder / name, max_shard_size=shard)
    record(model.float(), folder / f"{name}.npz", is_tiny=True)
for name, real in (argument.split("=") for argument in sys.argv[2:]):
    if name == "detr":
        from tasklib.conversion.checkpoint import load_checkpoint  # It spares the need for timm.

        model = load_checkpoint(real).model
    else:
        architecture = t.AutoConfig.from_pretrained(real).architectures[0]
        model = (t.AutoModel if architecture.endswith("MaskedLM") else getattr(t, architecture)).from_pretrained(real)
    record(model.eval(), folder / f"real-{name}.npz", is_tiny=False)
