"""Rewrites the model.json of a Keras 3 model as Keras 2 had it, which is all that TensorFlow.js reads."""

import re
from collections.abc import Iterator
from typing import Any

from tasklib.core.errors import ModelError
from tasklib.formats.model_file import parsing

Json = dict[str, Any]

_ONLY_FOR_TRAINING = re.compile("_(initializer|regularizer|constraint)$")
_IGNORED_BY_TFJS = {
    "ReLU": ("negative_slope", "threshold"),
    "GlobalAveragePooling2D": ("keepdims",),
    "GlobalMaxPooling2D": ("keepdims",),
    "LayerNormalization": ("rms_scaling",),
}
"""Settings that change a layer's result, and that TFJS would pass over in silence."""


def as_keras2(description: Json) -> Json:
    """Rewrite a Layers model's description in place, unless it is Keras 2's already."""
    with parsing("the TFJS model"):
        topology = description["modelTopology"]
        model = topology.get("model_config", topology)
        if any("batch_shape" in layer["config"] for layer in _all_layers(model)):
            _rewrite_weights(description, list(_all_layers(model)))
            _rewrite_model(model)
            topology.pop("training_config", None)
    return description


def _is_model(layer: Json) -> bool:
    return isinstance(layer["config"], list) or "layers" in layer["config"]


def _all_layers(model: Json) -> Iterator[Json]:
    """Yield every layer that is not itself a model."""
    config = model["config"]
    for layer in config if isinstance(config, list) else config["layers"]:
        yield from _all_layers(layer) if _is_model(layer) else [layer]


def _rewrite_weights(description: Json, layers: list[Json]) -> None:
    """Keras 3 names a weight by its whole path, and TFJS by its layer alone."""
    kinds = {layer["config"]["name"]: layer["class_name"] for layer in layers}
    for group in description.get("weightsManifest", []):
        for weight in group["weights"]:
            *owners, name = weight["name"].split("/")
            while len(owners) > 1 and owners[0] not in kinds:
                del owners[0]
            if owners and kinds.get(owners[0]) == "DepthwiseConv2D" and name == "kernel":
                name = "depthwise_kernel"
            weight["name"] = "/".join([*owners[:1], *(it for it in owners[1:] if not it.endswith("_cell")), name])


def _rewrite_model(model: Json) -> None:
    config = model["config"]
    nested = {layer["config"]["name"] for layer in config["layers"] if _is_model(layer)}

    def reference(name: str, call: int, output: int) -> list[Any]:
        # In TFJS, a model's call 0 is the one that joins its own input to its own output.
        return [name, max(call, 1) if name in nested else call, output]

    config.pop("dtype", None)
    for key in ("input_layers", "output_layers"):
        if key in config:
            config[key] = [reference(*found) for found in _references(config[key])]
    for layer in config["layers"]:
        if "inbound_nodes" in layer:
            calls = [_references(call["args"]) for call in layer["inbound_nodes"]]
            layer["inbound_nodes"] = [[[*reference(*found), {}] for found in call] for call in calls]
        if _is_model(layer):
            _rewrite_model(layer)
        else:
            _rewrite_layer(layer)


def _references(value: Any) -> Iterator[list[Any]]:
    """Yield the layer, call and output of each tensor that a value holds, however deep."""
    if isinstance(value, dict) and "keras_history" in value:
        yield value["keras_history"]
    elif isinstance(value, list) and [type(item) for item in value] == [str, int, int]:
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _references(item)


def _rewrite_layer(layer: Json) -> None:
    kind, config = layer["class_name"], layer["config"]
    if kind.startswith("Random"):  # These vary the pictures in training, and do nothing afterwards.
        layer |= {"class_name": "Activation", "config": {"name": config["name"], "activation": "linear"}}
        return
    ignored = [key for key in _IGNORED_BY_TFJS.get(kind, ()) if config.get(key)]
    ignored += [key for key, value in config.items() if key.endswith("activation") and value == "hard_sigmoid"]
    if kind == "Rescaling":
        ignored += [key for key in ("scale", "offset") if not isinstance(config[key], (int, float))]
    if ignored:
        raise ModelError(
            f"TFJS would compute the {ignored[0]} of its layer {config['name']} otherwise than Keras 3 does. "
            "Export it as a graph model, or to TFLite."
        )

    rewritten = {key: value for key, value in config.items() if not _ONLY_FOR_TRAINING.search(key)}
    if isinstance(rewritten.get("dtype"), dict):  # It is a policy for mixed precision.
        del rewritten["dtype"]
    if "batch_shape" in rewritten:
        rewritten["batch_input_shape"] = rewritten.pop("batch_shape")
    if kind == "LeakyReLU":
        rewritten["alpha"] = rewritten.pop("negative_slope")
    if rewritten.get("activation") == "silu":
        rewritten["activation"] = "swish"
    layer["config"] = rewritten
    if inner := rewritten.get("layer"):  # Bidirectional and TimeDistributed wrap another.
        _rewrite_layer(inner)
        inner["config"]["name"] = inner["config"]["name"].removeprefix("forward_")  # TFJS adds that itself.
