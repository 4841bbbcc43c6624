"""Exports a checkpoint with PyTorch's ONNX exporter, and quantises it with onnxruntime."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from PIL import Image

from tasklib.conversion.checkpoint import Checkpoint
from tasklib.core.enums import Task
from tasklib.core.errors import ModelError

_OUTPUTS = {
    Task.QUESTION_AND_ANSWER: ["start_logits", "end_logits"],
    Task.OBJECT_DETECTION: ["logits", "pred_boxes"],
    Task.TEXT_EMBEDDING: ["last_hidden_state"],
    Task.IMAGE_EMBEDDING: ["pooler_output"],
}
_OPSET = 18


def to_onnx(checkpoint: Checkpoint, folder: Path) -> list[Path]:
    """Write the model into a folder. A text model takes any number of texts of any length, and a detector any size."""
    free = torch.export.Dim.DYNAMIC
    if checkpoint.reads_text:
        inputs = dict(
            checkpoint.processor(["Two texts", "of two different lengths"], padding=True, return_tensors="pt")
        )
        sizes = {0: free, 1: free}  # The batch and the length.
    else:
        prepared = checkpoint.processor(Image.new("RGB", (640, 480)), return_tensors="pt")
        inputs = {"pixel_values": prepared["pixel_values"]}
        takes_any_size = "longest_edge" in dict(checkpoint.processor.size)
        sizes = {2: free, 3: free} if takes_any_size else {}  # The height and the width.
    outputs = _OUTPUTS.get(checkpoint.task, ["logits"])

    class Network(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = checkpoint.model

        def forward(self, tensors: list[object]) -> list[object]:
            result = self.model(**dict(zip(inputs, tensors, strict=True)))
            return [result[name] for name in outputs]

    write(Network(), inputs, [sizes] * len(inputs), outputs, folder / "model.onnx")
    return [folder / "model.onnx"]


def write(network: Any, inputs: Mapping[str, Any], sizes: list[Any], outputs: list[str], path: Path) -> None:
    """The network takes its inputs as one list. `sizes` has the free axes of each."""
    path.parent.mkdir(exist_ok=True)
    with _exporting():
        torch.onnx.export(
            network.eval(),
            (list(inputs.values()),),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=(sizes,),
            opset_version=_OPSET,
            external_data=False,
            verbose=False,
        )
        _remove_annotations(path)


def _remove_annotations(path: Path) -> None:
    """Remove the exporter's notes, which hold local paths, and its shapes, which can contradict the quantiser's."""
    model = onnx.load(path)
    del model.graph.value_info[:]
    for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output):
        del part.metadata_props[:]
    onnx.save(model, path)


def to_int8(source: Path) -> Path:
    """Write a quantised copy beside the model, and return its path. Convolutions are slower in int8, so they stay."""
    target = source.with_stem(f"{source.stem}_quantized")
    with _exporting():
        # With the full range, sums overflow on CPUs without VNNI, and results differ from one machine to the next.
        quantize_dynamic(
            source, target, ["MatMul", "Gather"], weight_type=QuantType.QInt8, per_channel=True, reduce_range=True
        )
    return target


@contextmanager
def _exporting() -> Iterator[None]:
    """Silence the exporters' advice to their own developers, and turn any error of theirs into a `ModelError`."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # Their errors share no base class.
        raise ModelError(f"It cannot be exported to ONNX: {str(error.__cause__ or error)[:500]}") from error
    finally:
        logging.disable(logging.NOTSET)
