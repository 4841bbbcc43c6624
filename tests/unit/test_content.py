"""Files that lie outside Python's memory read as they would inside it, and their weights are never copied."""

import zipfile
from io import BytesIO

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from tasklib.core.content import LazyBytes, as_file
from tasklib.formats.recognition import read_model_file
from tasklib.formats.tflite_editing import edited
from tasklib.formats.tflite_graph import Graph
from tests.support import goldens
from tests.support.seeded import seeded

DATA = np.random.default_rng(0).bytes(600_000)
PLACES = st.none() | st.integers(-700_000, 700_000) | st.integers(16_380, 16_390)


def lazy(data, copied=None):
    def copy(start, end):
        if copied is not None:
            copied.append(len(data[start:end]))
        return data[start:end]

    return LazyBytes.over(data, len(data), copy)


@seeded
@given(PLACES, PLACES, PLACES, PLACES)
def test_slices_are_those_of_bytes(start, end, inner_start, inner_end):
    part, expected = lazy(DATA)[start:end][inner_start:inner_end], DATA[start:end][inner_start:inner_end]
    assert len(part) == len(expected)
    assert bytes(part) == expected


@pytest.mark.parametrize("start", [0, 262_140, 599_992])
def test_a_needle_is_found_across_chunks(start):
    assert DATA[start : start + 8] in lazy(DATA)
    assert b"not in there" not in lazy(DATA)


def test_a_zip_after_other_bytes_opens():
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w") as written:
        written.writestr("labels.txt", DATA[:50_000])
    assert zipfile.ZipFile(as_file(lazy(DATA + archive.getvalue()))).read("labels.txt") == DATA[:50_000]


def test_an_onnx_models_weights_are_not_parsed_into_memory():
    row = helper.make_tensor_value_info
    weights = numpy_helper.from_array(np.ones((1000, 1000), np.float32), "w")
    inputs, outputs = [row("x", TensorProto.FLOAT, [1, 1000])], [row("y", TensorProto.FLOAT, [1, 1000])]
    graph = helper.make_graph([helper.make_node("MatMul", ["x", "w"], ["y"])], "g", inputs, outputs, [weights])
    data, copied = helper.make_model(graph).SerializeToString(), []
    assert str(read_model_file("m", lazy(data, copied)).signature) == str(read_model_file("m", data).signature)
    assert max(copied) < 300_000


def test_a_tflite_model_is_read_and_edited_from_a_small_part_of_its_file(data):
    file, copied = (data / goldens.SSD).read_bytes(), []
    model = read_model_file("ssd", lazy(file, copied))
    assert model.recipe == read_model_file("ssd", file).recipe
    graph = Graph(model.data)
    pieces = edited(graph, graph.detection_shapes)
    assert sum(copied) < len(file) / 4
    outputs = Interpreter(model_content=b"".join(map(bytes, pieces))).get_output_details()
    assert [output["shape"].tolist() for output in outputs] == [[1, 10, 4], [1, 10], [1, 10], [1]]


def test_weights_that_follow_the_flatbuffer_are_found_after_an_edit(data):
    """Models of over 2 GB are laid out so, and newer converters use it for smaller ones too."""
    plain = (data / goldens.MOBILENET).read_bytes()
    model, weights, start = schema.ModelT.InitFromPackedBuf(plain), b"", 1 << 16
    for buffer in model.buffers:
        if buffer.data is not None:
            buffer.offset, buffer.size = start + len(weights), len(buffer.data)
            weights += buffer.data.tobytes() + bytes(-len(buffer.data) % 64)
            buffer.data = None
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    pieces = edited(Graph(bytes(builder.Output()).ljust(start, b"\0") + weights), {})

    def scores(file):
        bare = Interpreter(model_content=file)
        bare.allocate_tensors()
        bare.set_tensor(bare.get_input_details()[0]["index"], np.ones((1, 224, 224, 3), np.float32))
        bare.invoke()
        return bare.get_tensor(bare.get_output_details()[0]["index"]).tolist()

    assert scores(b"".join(pieces)) == scores(plain)
