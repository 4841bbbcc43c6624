"""Prints what `transformers` finds with the original checkpoints. It runs in PyTorch's environment."""

import json
import sys

import transformers

from tasklib.conversion.checkpoint import load_checkpoint

name, *inputs = sys.argv[1:]
if "detr" in name:  # Its own backbone needs timm, which does not import beside this torch.
    checkpoint = load_checkpoint(name)
    run = transformers.pipeline("object-detection", checkpoint.model, image_processor=checkpoint.processor)
    print(json.dumps([run(item, threshold=0.5) for item in inputs]))
else:
    run = transformers.pipeline("image-classification" if "resnet" in name else "text-classification", name)
    print(json.dumps([run(item, top_k=2) for item in inputs]))
