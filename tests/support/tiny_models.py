"""Models of one or two operators in each format, whose results numpy can predict."""

import json
import warnings

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper, parser

from tasklib.core.tensors import DTYPES
from tests.contracts import conformance as conformance_contract
from tests.support.tiny_tflite import tflite


def onnx(tensors, operators, inputs, outputs):
    """As `tiny_tflite.tflite`. An operator may have its attributes as a fourth item."""
    described = {
        name: helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(DTYPES[datatype]), [None if size < 0 else size for size in shape]
        )
        for name, datatype, shape, _ in tensors
    }
    constants = [numpy_helper.from_array(np.asarray(c, DTYPES[kind]), n) for n, kind, _, c in tensors if c is not None]
    nodes = [helper.make_node(name, operands, results, **dict(*more)) for name, operands, results, *more in operators]
    graph = helper.make_graph(nodes, "tiny", [described[n] for n in inputs], [described[n] for n in outputs], constants)
    return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)]).SerializeToString()


def tfjs(tensors, operators, inputs, outputs):
    """As `onnx`, but it gives a folder's files. An operator's result is named after it."""
    kinds = {"FP32": ("DT_FLOAT", "float32"), "BYTES": ("DT_STRING", "string"), "BOOL": ("DT_BOOL", "bool")}
    kind = {name: kinds.get(datatype, (f"DT_{datatype}", "int32")) for name, datatype, *_ in tensors}
    shapes = {name: {"dim": [{"size": str(size)} for size in shape]} for name, _, shape, _ in tensors}
    constants = {name: np.asarray(c, kind[name][1]) for name, _, _, c in tensors if c is not None}

    def node(name, operator, operands=(), **attributes):
        return {
            "name": name,
            "op": operator,
            "input": list(operands),
            "attr": {"dtype": {"type": kind[name][0]}} | attributes,
        }

    nodes = [node(name, "Placeholder", shape={"shape": shapes[name]}) for name in inputs]
    nodes += [node(name, "Const") for name in constants]
    nodes += [node(result, name, operands, **dict(*more)) for name, operands, [result], *more in operators]
    signature = {
        side: {f"{n}:0": {"name": f"{n}:0", "dtype": kind[n][0], "tensorShape": shapes[n]} for n in names}
        for side, names in (("inputs", inputs), ("outputs", outputs))
    }
    weights = [{"name": name, "shape": array.shape, "dtype": kind[name][1]} for name, array in constants.items()]
    description = {
        "modelTopology": {"node": nodes, "versions": {"producer": 27}},
        "signature": signature,
        "weightsManifest": [{"paths": ["weights.bin"], "weights": weights}],
    }
    return {
        "model.json": json.dumps(description).encode(),
        "weights.bin": b"".join(a.tobytes() for a in constants.values()),
    }


def contract_files():
    """The models of tests/contracts/session.py, by path."""
    files = {}
    for datatype in DTYPES:
        tensors = [("x", datatype, (2, 3), None), ("y", datatype, (3, 2), None)]
        files |= _each_format(
            f"reshape-{datatype}", tensors, [("Reshape", ["x", "to"], ["y"])], ["x"], ["y"], to=[3, 2]
        )
    for name, rows in (("arithmetic", 2), ("free", -1)):
        tensors = [(tensor, "FP32", (rows, 3), None) for tensor in ("a", "b", "sum", "difference")]
        operators = [("Add", ["a", "b"], ["sum"]), ("Sub", ["a", "b"], ["difference"])]
        files |= _each_format(name, tensors, operators, ["a", "b"], ["sum", "difference"])
    return files


def _each_format(name, tensors, operators, inputs, outputs, **shapes):
    def with_shapes(datatype):
        return [*tensors, *((key, datatype, (len(shape),), shape) for key, shape in shapes.items())]

    shouted = [(operator.upper(), *rest) for operator, *rest in operators]
    folder = tfjs(with_shapes("INT32"), operators, inputs, outputs)
    return {
        f"{name}.tflite": tflite(with_shapes("INT32"), shouted, inputs, outputs),
        f"{name}.onnx": onnx(with_shapes("INT64"), operators, inputs, outputs),
        **{f"{name}/{file}": content for file, content in folder.items()},
    }


def write_conformance_cases(folder):
    from onnx import TensorProto, version_converter
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        cases = {case.name: case for case in collect_testcases()}
    for name in conformance_contract.CASES:
        (folder / name).mkdir()
        model = cases[name].model
        if model.opset_import[0].version > 21:  # The package is newer than the runtimes.
            model = version_converter.convert_version(model, 21)
        model.ir_version = 10
        (folder / name / "model.onnx").write_bytes(model.SerializeToString())
        for side, values in zip(("input", "output"), cases[name].data_sets[0], strict=True):
            for index, value in enumerate(values):
                proto = value if isinstance(value, TensorProto) else numpy_helper.from_array(np.asarray(value))
                (folder / name / f"{side}_{index}.pb").write_bytes(proto.SerializeToString())


def constant(make, identity, shape, **outputs):
    """A model that gives the same outputs for any picture of that shape."""
    tensors = [("images", "FP32", shape, None)]
    for name, values in outputs.items():
        tensors += [(name, "FP32", np.shape(values), None), (f"{name}_values", "FP32", np.shape(values), values)]
    return make(tensors, [(identity, [f"{name}_values"], [name]) for name in outputs], ["images"], list(outputs))


def from_text(text):
    """An ONNX model from a graph in ONNX's own notation."""
    return parser.parse_model(f'<ir_version: 9, opset_import: ["": 17]> {text}').SerializeToString()


def save_as_ort(source, target):
    """Have onnxruntime write an ONNX file in its own format."""
    settings = onnxruntime.SessionOptions()
    settings.optimized_model_filepath = str(target)
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    onnxruntime.InferenceSession(source, settings)
