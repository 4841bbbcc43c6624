"""Prints what `transformers` finds with the original checkpoints. It runs in PyTorch's environment."""

import json
import sys

import transformers

from tasklib.conversion.checkpoint import load_checkpoint

name, *inputs = sys.argv[1:]
# `pipeline` would ask the hub for files of every kind, so it is given the parts. DETR's own backbone needs timm,
# which does not import beside this torch, and gets transformers' ResNet with the same weights.
checkpoint = load_checkpoint(name)
kind, options = {
    "nl-classification": ("text-classification", {"top_k": 2}),
    "image-classification": ("image-classification", {"top_k": 2}),
    "object-detection": ("object-detection", {"threshold": 0.5}),
}[checkpoint.task]
part = "tokenizer" if checkpoint.reads_text else "image_processor"
run = transformers.pipelines.SUPPORTED_TASKS[kind]["impl"](checkpoint.model, **{part: checkpoint.processor})
print(json.dumps([run(item, **options) for item in inputs]))
