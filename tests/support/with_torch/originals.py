"""Prints what `transformers` finds with the original checkpoints. It runs in PyTorch's environment.

Its argument is JSON, with a list of inputs for each checkpoint's name.
"""

import json
import sys

import transformers
from sentence_transformers import SentenceTransformer

from tasklib.conversion.checkpoint import load_checkpoint


def findings(name, inputs):
    # `pipeline` would ask the hub for files of every kind, so it is given the parts. DETR's own backbone needs timm,
    # which does not import beside this torch, and gets transformers' ResNet with the same weights.
    checkpoint = load_checkpoint(name)
    if checkpoint.task == "text-embedding":
        return SentenceTransformer(name).encode(inputs).tolist()
    kind, options = {
        "entity-recognition": (transformers.TokenClassificationPipeline, {"aggregation_strategy": "first"}),
        "image-embedding": (transformers.ImageFeatureExtractionPipeline, {"pool": True}),
        "nl-classification": (transformers.TextClassificationPipeline, {"top_k": 2}),
        "image-classification": (transformers.ImageClassificationPipeline, {"top_k": 2}),
        "object-detection": (transformers.ObjectDetectionPipeline, {"threshold": 0.5}),
    }[checkpoint.task]
    role = "tokenizer" if checkpoint.reads_text else "image_processor"
    run = kind(model=checkpoint.model, **{role: checkpoint.processor})
    found = [run(item, **options) for item in inputs]
    return [vector for [vector] in found] if checkpoint.task == "image-embedding" else found


print(json.dumps({name: findings(name, inputs) for name, inputs in json.loads(sys.argv[1]).items()}, default=float))
