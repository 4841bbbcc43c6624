"""Reads a TensorFlow.js graph or Layers model: its model.json, and the shards of weights beside it."""

import json
import math
from base64 import b64decode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tasklib.core.content import Content
from tasklib.core.enums import Runtime
from tasklib.core.errors import ModelError, listed
from tasklib.core.recipe import Recipe, ScoreRecipe
from tasklib.core.tensors import Shape, Signature, TensorSpec
from tasklib.core.web_pages import is_web_page
from tasklib.formats.endings import ends_in_logits
from tasklib.formats.model_file import ModelFile, parsing

# TFJS computes in float32 and int32 only, so a wider type is shown as what it really is.
_DATATYPES = {"FLOAT": "FP32", "HALF": "FP32", "DOUBLE": "FP32", "BOOL": "BOOL", "STRING": "BYTES", "UINT8": "UINT8"}
_TYPE_NAMES_BY_NUMBER = {1: "FLOAT", 2: "DOUBLE", 4: "UINT8", 7: "STRING", 10: "BOOL", 19: "HALF"}
_WEIGHT_BYTES = {"float32": 4, "int32": 4, "bool": 1, "uint8": 1, "uint16": 2, "float16": 2, "complex64": 8}
_STRING_LENGTH_BYTES = 4
_BOM_AND_SPACES = b"\xef\xbb\xbf \t\r\n"


def is_tfjs(data: Content) -> bool:
    return bytes(data[:64]).lstrip(_BOM_AND_SPACES).startswith(b"{") and b'"modelTopology"' in data


def is_layers(description: Mapping[str, Any]) -> bool:
    """Tell whether a parsed model.json is a Layers model, and not a graph model."""
    return "node" not in description["modelTopology"]


def read_tfjs(name: str, data: bytes) -> ModelFile:
    """Read model.json. The result names its files of weights, which `with_weights` then adds."""
    with parsing("the TFJS model"):
        description = json.loads(data)
        if is_layers(description):
            signature = _layers_signature(description)
            logits = ends_in_logits(_last_layers(description))
        else:
            signature = _graph_signature(description)
            logits = ends_in_logits(_last_nodes(description, signature))
        paths = []
        for names, _ in _weight_groups(description):
            paths.extend(names)
        metadata = {
            key: str(description[key]) for key in ("format", "generatedBy", "convertedBy") if description.get(key)
        }
        if len(set(paths)) < len(paths):
            raise ModelError("it names a file of weights twice. Get the file again.")
    recipe = Recipe(scores=ScoreRecipe(logits=logits))
    return ModelFile(name, Runtime.TFJS, data, signature, recipe, metadata, external_files=tuple(paths))


def with_weights(model: ModelFile, shards: Mapping[str, Content]) -> ModelFile:
    """Return the model with the content of the files that it names."""
    for names, weights in _weight_groups(json.loads(bytes(model.data))):
        _check_group({name: shards[name] for name in names}, weights)
    return replace(model, weights=tuple(shards[name] for name in model.external_files))


def _weight_groups(description: Mapping[str, Any]) -> list[tuple[list[str], list[Mapping[str, Any]]]]:
    """Return, for each group, the names of its files and the description of each weight in them."""
    groups = description.get("weightsManifest", [])
    return [([str(path) for path in group["paths"]], list(group["weights"])) for group in groups]


def _check_group(shards: Mapping[str, Content], weights: Sequence[Mapping[str, Any]]) -> None:
    """Check a group's size. Weights are found by position, so one stray byte changes all that follow it."""
    for name, shard in shards.items():
        if is_web_page(shard):
            raise ModelError(f"its file of weights {name} is a web page. Check that the file is served.")
    with parsing("the TFJS model"):
        expected = _expected_size(weights, shards.values())
    found = sum(len(shard) for shard in shards.values())
    names = listed(list(shards)[:3] or ["the model"])
    if found < expected:
        raise ModelError(f"its weights are cut off: {found} of {expected} bytes. Get {names} again.")
    if found > expected:
        raise ModelError(
            f"its weights are too long: {found} bytes, and not {expected}. Get {names} again. "
            "Git and FTP do this to a binary file that they take for text."
        )


def _expected_size(weights: Sequence[Mapping[str, Any]], shards: Iterable[Content]) -> int:
    """Return how many bytes a group should have. Each string is stored after its length."""
    has_strings = any(weight["dtype"] == "string" for weight in weights)
    data = b"".join(map(bytes, shards)) if has_strings else b""
    size = 0
    for weight in weights:
        count = int(math.prod(weight["shape"]))
        if weight["dtype"] != "string":
            stored_as = weight.get("quantization") or weight
            size += count * _WEIGHT_BYTES[stored_as["dtype"]]
            continue
        for _ in range(min(count, len(data) + 1)):  # A damaged file can claim any count.
            length = int.from_bytes(data[size : size + _STRING_LENGTH_BYTES], "little")
            size += _STRING_LENGTH_BYTES + length
    return size


def _graph_signature(description: Mapping[str, Any]) -> Signature:
    """Return the signature that the file declares, or else the graph's placeholders and loose ends."""
    nodes = description["modelTopology"]["node"]
    declared = _declared_signature(description)
    inputs = _declared_specs(declared.get("inputs", {}))
    if not inputs:
        inputs = [_implied_spec(node) for node in nodes if node["op"] == "Placeholder"]

    consumed = {_node_name(name) for node in nodes for name in node.get("input", [])}
    ends = [node for node in nodes if node["name"] not in consumed and node["op"] not in ("Const", "Placeholder")]
    outputs = _declared_specs(declared.get("outputs", {}))
    if not outputs:
        outputs = [_implied_spec(node) for node in ends]
    return Signature(tuple(inputs), tuple(outputs))


def _declared_signature(description: Mapping[str, Any]) -> Mapping[str, Any]:
    return description.get("signature") or description.get("userDefinedMetadata", {}).get("signature") or {}


def _last_nodes(description: Mapping[str, Any], signature: Signature) -> Iterator[str]:
    """Yield the operators on the way back from the first output, following the first input of each."""
    nodes = {node["name"]: node for node in description["modelTopology"]["node"]}
    declared_outputs = _declared_signature(description).get("outputs", {})
    first_output: Mapping[str, str] = next(iter(declared_outputs.values()), {})
    tensor = first_output.get("name") or signature.outputs[0].name
    # Each node is removed as it is visited, so a cycle cannot loop for ever.
    while node := nodes.pop(_node_name(tensor), None):
        fused = node.get("attr", {}).get("fused_ops", {}).get("list", {}).get("s", [])
        yield from (b64decode(name).decode() for name in reversed(fused))
        yield node["op"].removeprefix("_Fused")
        tensor = node["input"][0] if node.get("input") else ""


def _last_layers(description: Mapping[str, Any]) -> Iterator[str]:
    """Yield the kinds of the layers, last first, each after its activation.

    It yields nothing for a model with several outputs, whose last layer need not lead to the first output.
    """
    topology = description["modelTopology"]
    model = topology.get("model_config", topology)
    outputs = model["config"].get("output_layers", []) if isinstance(model["config"], Mapping) else []
    if sum(isinstance(output, list) for output in outputs) > 1:  # Keras 3 writes a lone one without the outer list.
        return
    for layer in reversed(list(_layers(model))):
        if activation := layer["config"].get("activation"):
            yield str(activation)
        if layer["class_name"] != "Activation":
            yield layer["class_name"]


def _node_name(tensor: str) -> str:
    """Return the node that a reference such as "conv:0" or "^conv" points to."""
    return tensor.lstrip("^").split(":")[0]


def _declared_specs(tensors: Mapping[str, Any]) -> list[TensorSpec]:
    return [
        TensorSpec(name.removesuffix(":0"), _datatype(tensor.get("dtype")), _shape(tensor.get("tensorShape")))
        for name, tensor in tensors.items()
    ]


def _implied_spec(node: Mapping[str, Any]) -> TensorSpec:
    attributes = node.get("attr", {})
    kinds = [attributes[key]["type"] for key in ("dtype", "output_type", "DstT", "T") if key in attributes]
    datatype = _datatype(kinds[0] if kinds else None)
    return TensorSpec(node["name"], datatype, _shape(attributes.get("shape", {}).get("shape")))


def _datatype(kind: str | int | None) -> str:
    """Return our name for a TensorFlow DataType, which a file gives by number or by name."""
    if kind is None or kind == "":
        return "FP32"
    if isinstance(kind, int):
        return _DATATYPES.get(_TYPE_NAMES_BY_NUMBER.get(kind, ""), "INT32")
    return _DATATYPES.get(kind.removeprefix("DT_"), "INT32")


def _shape(shape: Mapping[str, Any] | None) -> Shape | None:
    if shape is None or shape.get("unknownRank"):
        return None
    return tuple(int(size.get("size", 0)) for size in shape.get("dim", []))


def _layers_signature(description: Mapping[str, Any]) -> Signature:
    """Return as much of the signature as the file holds. Only building the layers gives the output's shape."""
    topology = description["modelTopology"]
    layers = [layer["config"] for layer in _layers(topology.get("model_config", topology))]
    shape = next(layer[key] for layer in layers for key in ("batch_input_shape", "batch_shape") if layer.get(key))
    first = TensorSpec(layers[0]["name"], "FP32", tuple(size or -1 for size in shape))
    return Signature((first,), (TensorSpec(layers[-1]["name"], "FP32", None),))


def _layers(model: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Yield a model's layers in order, with the layers of a nested model in its place."""
    config = model["config"]
    layers = config if isinstance(config, list) else config["layers"]
    for layer in layers:
        if "layers" in layer["config"]:
            yield from _layers(layer)
        else:
            yield layer
