"""PyTorch's ONNX exporter, and onnxruntime's quantiser."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from PIL import Image

from tasklib.conversion.checkpoint import Checkpoint
from tasklib.enums import Task
from tasklib.errors import ModelError

_OUTPUTS = {Task.QUESTION_AND_ANSWER: ["start_logits", "end_logits"], Task.OBJECT_DETECTION: ["logits", "pred_boxes"]}
_OPSET = 18


def to_onnx(checkpoint: Checkpoint, path: Path) -> None:
    """A text model takes any number of texts of any length, and a detector a picture of any size."""
    free = torch.export.Dim.DYNAMIC
    if checkpoint.reads_text:
        inputs = dict(
            checkpoint.processor(["Two texts", "of two different lengths"], padding=True, return_tensors="pt")
        )
        sizes = {0: free, 1: free}
    else:
        prepared = checkpoint.processor(Image.new("RGB", (640, 480)), return_tensors="pt")
        inputs = {"pixel_values": prepared["pixel_values"]}
        sizes = {2: free, 3: free} if "longest_edge" in dict(checkpoint.processor.size) else {}
    outputs = _OUTPUTS.get(checkpoint.task, ["logits"])

    class Network(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = checkpoint.model

        def forward(self, tensors: list[object]) -> list[object]:
            result = self.model(**dict(zip(inputs, tensors, strict=True)))
            return [result[name] for name in outputs]

    path.parent.mkdir(exist_ok=True)
    with _exporting():
        torch.onnx.export(
            Network().eval(),
            (list(inputs.values()),),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=([sizes] * len(inputs),),
            opset_version=_OPSET,
            external_data=False,
            verbose=False,
        )
        _tidy(path)


def _tidy(path: Path) -> None:
    """The exporter's notes name the files of this machine, and its shapes can contradict the quantiser's."""
    model = onnx.load(path)
    del model.graph.value_info[:]
    for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output):
        del part.metadata_props[:]
    onnx.save(model, path)


def to_int8(source: Path, target: Path) -> None:
    with _exporting():
        # With the full range, sums overflow on CPUs without VNNI, and results differ from one machine to the next.
        quantize_dynamic(source, target, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)


@contextmanager
def _exporting() -> Iterator[None]:
    """The exporters' advice is for their own developers, and their errors share no base class."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise ModelError(f"It cannot be exported to ONNX: {str(error.__cause__ or error)[:500]}") from error
    finally:
        logging.disable(logging.NOTSET)
