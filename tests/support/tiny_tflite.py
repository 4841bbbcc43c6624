"""TFLite models of a few operators, written with the schema of whichever TFLite package is installed."""

from importlib import import_module
from importlib.util import find_spec

import flatbuffers
import numpy as np

from tasklib.core.tensors import DTYPES

package = "ai_edge_litert" if find_spec("ai_edge_litert") else "tensorflow_lite_support.metadata"
schema = import_module(f"{package}.schema_py_generated")


def tflite(tensors, operators, inputs, outputs, scales=None):
    """Tensors are (name, datatype, shape, constant or None); operators are (name, input names, output names)."""
    model, graph = schema.ModelT(), schema.SubGraphT()
    model.version, model.subgraphs, model.buffers, model.operatorCodes = 3, [graph], [schema.BufferT()], []
    graph.tensors, graph.operators = [], []
    index = {name: place for place, (name, *_) in enumerate(tensors)}
    for name, datatype, shape, constant in tensors:
        tensor = schema.TensorT()
        tensor.name, tensor.shape = name, [abs(size) for size in shape]
        tensor.type = getattr(schema.TensorType, datatype.replace("FP", "FLOAT").replace("BYTES", "STRING"))
        tensor.shapeSignature = list(shape) if -1 in shape else None
        if name in (scales or {}):
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = [scales[name]], [0]
        if constant is not None:
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = np.frombuffer(np.asarray(constant, DTYPES[datatype]).tobytes(), np.uint8)
        graph.tensors.append(tensor)
    for name, operands, results in operators:
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, name)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        operator.opcodeIndex = len(model.operatorCodes)
        operator.inputs, operator.outputs = [index[n] for n in operands], [index[n] for n in results]
        model.operatorCodes.append(code)
        graph.operators.append(operator)
    graph.inputs, graph.outputs = [index[n] for n in inputs], [index[n] for n in outputs]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
