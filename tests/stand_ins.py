"""Tiny models with the inputs and outputs of published ones that the tests cannot download."""

import numpy as np

from tests import tiny_models


def coco_ssd():
    """TensorFlow.js's COCO-SSD: a score for 90 classes and a box at each anchor, before suppression."""
    random = np.random.default_rng(1)
    corners = random.uniform(0, 0.5, (1, 40, 1, 2))
    boxes = np.concatenate([corners, corners + random.uniform(0.2, 0.5, corners.shape)], axis=-1)
    scores = np.zeros((1, 40, 90))
    scores[0, range(40), random.choice([0, 16, 17, 89], 40)] = random.uniform(0.1, 1, 40)
    tensors = [
        ("image_tensor", "UINT8", (-1, -1, -1, 3), None),
        ("all_scores", "FP32", scores.shape, scores),
        ("all_boxes", "FP32", boxes.shape, boxes),
        ("Postprocessor/Slice", "FP32", (-1, 40, 90), None),
        ("Postprocessor/ExpandDims_1", "FP32", (-1, 40, 1, 4), None),
    ]
    outputs = [name for name, *_ in tensors[3:]]
    operators = [("Identity", ["all_scores"], outputs[:1]), ("Identity", ["all_boxes"], outputs[1:])]
    return tiny_models.tfjs(tensors, operators, ["image_tensor"], outputs)


def routes(prefix, files):
    return {prefix + name: content for name, content in files.items()}
