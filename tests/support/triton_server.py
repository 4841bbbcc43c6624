"""A real Triton server for some of the tiny ONNX models. It runs in its own environment, on the two ports given."""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
from pytriton.model_config import ModelConfig, Tensor
from pytriton.triton import Triton, TritonConfig

TYPES = {"float": np.float32, "double": np.float64, "string": bytes}


def described(tensors, batching):
    specs = []
    for tensor in tensors:
        kind = tensor.type.removeprefix("tensor(").removesuffix(")")
        shape = [size if isinstance(size, int) else -1 for size in tensor.shape]
        specs.append(Tensor(name=tensor.name, dtype=TYPES.get(kind) or np.dtype(kind).type, shape=shape[batching:]))
    return specs


def bind(triton, name, path, version=1, largest_batch=0, factor=None):
    session = onnxruntime.InferenceSession(path)
    names = [output.name for output in session.get_outputs()]

    def run(feeds):
        texts = {key: np.vectorize(bytes.decode, [object])(it) for key, it in feeds.items() if it.dtype == object}
        outputs = session.run(None, {**feeds, **texts})
        outputs = [np.char.encode(it.astype(str)).astype(object) if it.dtype == object else it for it in outputs]
        return {name: output * factor if factor else output for name, output in zip(names, outputs, strict=True)}

    config = ModelConfig(batching=True, max_batch_size=largest_batch) if largest_batch else ModelConfig(batching=False)
    triton.bind(
        model_name=name,
        model_version=version,
        infer_func=lambda requests: [run(request.data) for request in requests],
        inputs=described(session.get_inputs(), config.batching),
        outputs=described(session.get_outputs(), config.batching),
        config=config,
    )


folder = Path(sys.argv[1])
addresses = {"http_address": "127.0.0.1", "grpc_address": "127.0.0.1", "allow_metrics": False}
settings = TritonConfig(http_port=int(sys.argv[2]), grpc_port=int(sys.argv[3]), **addresses)
with Triton(config=settings) as triton:
    for name in ("arithmetic", "free", "reshape-BYTES", "reshape-INT64"):
        bind(triton, name, folder / f"{name}.onnx")
    bind(triton, "sums-v1.5", folder / "free.onnx", version=3, largest_batch=4, factor=3)
    bind(triton, "red.onnx", folder / "one_logit.onnx")
    triton.serve()
