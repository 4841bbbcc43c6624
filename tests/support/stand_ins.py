"""Tiny models with the inputs and outputs of published ones that the tests cannot download."""

import json
import string

import numpy as np
import onnx

from tests.support import tiny_models
from tests.support.tiny_tflite import tflite

WORDS = [*string.ascii_lowercase, "?", ".", ",", "the", "cafe", "open", "shut", "京", "é"]
VOCAB = [
    *("[PAD]", *(f"[unused{n}]" for n in range(99)), "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
    *(f"[unused{n}]" for n in range(99, 994)),
    *WORDS,
    *(f"##{letter}" for letter in string.ascii_lowercase),
]
"""Laid out as BERT's, whose ids the maker's package takes for granted."""
TOXICITY = ["identity_attack", "insult", "obscene", "severe_toxicity", "sexual_explicit", "threat", "toxicity"]


def _answer_tables():
    """An answer starts at "open" and ends at "shut"."""
    return [np.array([20.0 * (token == word) for token in VOCAB]) for word in ("open", "shut")]


def answerer(make, gather, length=-1, datatype="INT32", tables=None):
    starts, ends = tables or _answer_tables()
    inputs, outputs = ["input_ids", "attention_mask"], ["end_logits", "start_logits"]
    tensors = [
        *((name, datatype, (1, length), None) for name in inputs),
        *((name, "FP32", (1, length), None) for name in outputs),
        *((name, "FP32", table.shape, table) for name, table in (("starts", starts), ("ends", ends))),
    ]
    operators = [(gather, [f"{edge}s", "input_ids"], [f"{edge}_logits"]) for edge in ("start", "end")]
    return make(tensors, operators, inputs, outputs)


def mobilebert():
    """TensorFlow.js's question answerer. It finds an answer only among the unmasked tokens of the second segment."""
    inputs, outputs, row = ["input_ids", "segment_ids", "input_mask"], ["start_logits", "end_logits"], (-1, 384)
    tensors = [*((name, "INT32", row, None) for name in (*inputs, "kept", "ids")), ("global_step", "INT32", (), None)]
    tensors += [("axis", "INT32", (), 0), ("counted", "INT32", row, None)]
    operators = [
        ("Mul", ["segment_ids", "input_mask"], ["kept"]),
        ("Mul", ["kept", "global_step"], ["counted"]),
        ("Mul", ["input_ids", "counted"], ["ids"]),
    ]
    for name, table in zip(outputs, _answer_tables(), strict=True):
        tensors += [(name, "FP32", row, None), (f"{name}_table", "FP32", table.shape, table)]
        operators.append(("GatherV2", [f"{name}_table", "ids", "axis"], [name]))
    marked = [t if t[0] == "[" else t[2:] if t.startswith("##") else f"▁{t}" for t in VOCAB]
    files = tiny_models.tfjs(tensors, operators, [*inputs, "global_step"], outputs)
    return files | {"processed_vocab.json": json.dumps(marked).encode()}


def toxicity():
    """A head for each label on the sum of a text's piece vectors, and the vocabulary of those pieces."""
    random = np.random.default_rng(2)
    pieces = [*"▁abcdefghijklmnopqrstuvwxyz!", "▁you", "▁y", "ou", "▁are", "re", "▁a", "▁fool", "ool", "▁kind", "in"]
    vocab = [[piece, 0] for piece in ("\ufffd", "<s>", "</s>", "id_1", "id_2", "id_3")] + [
        [piece, -random.uniform(2, 9)] for piece in pieces
    ]
    tensors = [("Placeholder_1", "INT64", (-1, 2), None), ("Placeholder", "INT64", (-1,), None)]
    tensors += [("zero", "INT32", (), 0), ("rows", "INT32", (-1,), None), ("one", "INT32", (), 1)]
    operators = [("GatherV2", ["Placeholder_1", "zero", "one"], ["rows"])]
    outputs = [f"{label}/predictions/probabilities" for label in TOXICITY]
    for label, output in zip(TOXICITY, outputs, strict=True):
        table = random.normal(size=(len(vocab), 2))
        tensors += [(f"{label}_table", "FP32", table.shape, table), (output, "FP32", (-1, 2), None)]
        tensors.append((f"{label}_sum", "FP32", (-1, 2), None))
        operators += [
            ("SparseSegmentSum", [f"{label}_table", "Placeholder", "rows"], [f"{label}_sum"]),
            ("Softmax", [f"{label}_sum"], [output]),
        ]
    files = tiny_models.tfjs(tensors, operators, ["Placeholder_1", "Placeholder"], outputs)
    description = json.loads(files["model.json"])
    del description["signature"]  # The real one is older than signatures.
    return files | {"model.json": json.dumps(description).encode(), "vocab.json": json.dumps(vocab).encode()}


ONNX_DOUBLER = """
    g (float[1, 3, 48, 64] x) => (float[1, 3, 96, 128] y) {
        repeated = Concat <axis = 1> (x, x, x, x)
        y = DepthToSpace <blocksize = 2> (repeated)
    }
"""


def doubler():
    """A TFLite enlarger with a fixed input, which repeats each pixel."""
    tensors = [
        ("x", "FP32", (1, 48, 64, 3), None),
        ("y", "FP32", (1, 96, 128, 3), None),
        ("to", "INT32", (2,), [96, 128]),
    ]
    return tflite(tensors, [("RESIZE_NEAREST_NEIGHBOR", ["x", "to"], ["y"])], ["x"], ["y"])


def red_classifier(ending, weight=2):
    """Its one logit is a picture's mean red times a weight."""
    return tiny_models.from_text(f"""
        g (float[1, 4, 4, 3] x) => (float[1, 1] y) <float[3, 1] w = {{{weight}, 0, 0}}> {{
            colour = ReduceMean <axes = [1, 2], keepdims = 0> (x)
            logit = MatMul (colour, w)
            y = {ending} (logit)
        }}
    """)


def colour_layers(weights, activation="linear"):
    """A TFJS Layers model whose scores are a picture's mean colour times a matrix."""
    weights = np.array(weights, np.float32)
    layers = {
        "InputLayer": {"name": "pixels", "batch_input_shape": [None, 32, 32, 3], "dtype": "float32"},
        "GlobalAveragePooling2D": {"name": "mean"},
        "Dense": {"name": "dense", "units": weights.shape[1], "activation": activation, "use_bias": False},
    }
    config = {"name": "colours", "layers": [{"class_name": kind, "config": it} for kind, it in layers.items()]}
    kernel = {"name": "dense/kernel", "shape": weights.shape, "dtype": "float32"}
    description = {
        "modelTopology": {"class_name": "Sequential", "config": config},
        "weightsManifest": [{"paths": ["weights.bin"], "weights": [kernel]}],
    }
    return {"model.json": json.dumps(description).encode(), "weights.bin": weights.tobytes()}


def in_each_format():
    return {
        "vocab.txt": "\n".join(VOCAB).encode(),
        "answerer.onnx": answerer(tiny_models.onnx, "Gather", datatype="INT64"),
        "answerer.tflite": answerer(tflite, "GATHER", 64),
        **routes("answerer/", mobilebert()),
        "one_logit.onnx": red_classifier("Identity"),
        **routes("one_logit/", colour_layers([[2], [0], [0]])),
        **routes("one_probability/", colour_layers([[2], [0], [0]], "sigmoid")),
        **routes("colours/", colour_layers(np.eye(3))),
        "doubler.tflite": doubler(),
        "doubler.onnx": tiny_models.from_text(ONNX_DOUBLER),
        "unknown-op.onnx": answerer(tiny_models.onnx, "Juggle"),
    }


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


def save_with_external_data(path, place="initializer", location="model.onnx.data"):
    """Have the onnx package write `red_classifier` as two files."""
    weights = onnx.numpy_helper.from_array(np.array([[2], [0], [0]], np.float32), "w")
    model = onnx.load_from_string(red_classifier("Identity"))
    del model.graph.initializer[:]
    if place == "initializer":
        model.graph.initializer.append(weights)
    else:
        model.graph.node.insert(0, onnx.helper.make_node("Constant", [], ["w"], value=weights))
    (path.parent / location).parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path, save_as_external_data=True, location=location, size_threshold=0, convert_attribute=True)
    return path


def comparer(expected):
    """A classifier whose first score is its input's mean distance from `expected`, in that one's deviations."""
    text = f"""
        g (float[n, c, h, w] pixel_values) => (float[1, 2] y) <float one = {{1}}, float unit = {{{expected.std()}}}> {{
            difference = Sub (pixel_values, expected)
            size = Abs (difference)
            mean = ReduceMean (size)
            flat = Flatten (mean)
            distance = Div (flat, unit)
            rest = Sub (one, distance)
            y = Concat <axis = 1> (distance, rest)
        }}
    """
    model = onnx.load_from_string(tiny_models.from_text(text))
    model.graph.initializer.append(onnx.numpy_helper.from_array(expected.astype(np.float32), "expected"))
    return model.SerializeToString()
