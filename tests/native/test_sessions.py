"""Raw sessions on CPython: TFLite, ONNX, and a real KServe server."""

import json
import socket
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest

import tasklib
from tasklib.core.tensors import DTYPES, format_tensor
from tasklib.host import network
from tests.contracts import conformance as conformance_contract
from tests.contracts import session as session_contract
from tests.contracts.session import A, B
from tests.support.tiny_models import save_as_ort


@pytest.fixture(params=["tflite", "onnx", "binary", "json"])
def target(request, tiny):
    if request.param in ("tflite", "onnx"):
        return f"{tiny}/{{}}.{request.param}", {}
    return f"{request.getfixturevalue('kserve')}/{{}}?only={request.param}", {"encoding": request.param}


@pytest.mark.parametrize("check", session_contract.CHECKS)
async def test_contract(target, check):
    await getattr(session_contract, check)(*target)


async def test_datatypes(target):
    lacking = {"FP16"} if target[1].get("encoding") == "json" else set()  # KServe takes it only as binary.
    assert set(await session_contract.carried_datatypes(*target)) == set(DTYPES) - lacking


async def test_lists_are_never_narrowed(tiny):
    session = await tasklib.open_session(tiny / "reshape-INT32.onnx")
    assert (await session.run({"x": [[1, 2, 3], [4, 5, 6]]}))["y"].dtype == np.int32
    for value, datatype in ((2**31, "INT64"), (0.5, "FP64"), ("6", "BYTES")):
        with pytest.raises(tasklib.InputError, match=rf"must be INT32 \[2,3\], but it is {datatype}"):
            await session.run({"x": [[1, 2, 3], [4, 5, value]]})


async def test_an_output_leaves_tflite_only_when_asked_for_and_once(tiny, monkeypatch):
    from ai_edge_litert.interpreter import Interpreter

    copies, get_tensor = [], Interpreter.get_tensor
    monkeypatch.setattr(Interpreter, "get_tensor", lambda self, index: copies.append(index) or get_tensor(self, index))
    session = await tasklib.open_session(tiny / "arithmetic.tflite")
    await session.run({"a": A, "b": B})
    outputs = await session.run({"a": A, "b": B})
    assert "sum" in outputs
    assert len(outputs) == 2
    assert copies == []
    assert outputs["sum"] is outputs["sum"]
    assert len(copies) == 1


async def test_onnxruntime_is_asked_only_for_the_outputs_in_use(tiny, monkeypatch):
    asked = []
    run = onnxruntime.InferenceSession.run

    def recording(self, names, feeds):
        asked.append(names)
        return run(self, names, feeds)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", recording)
    session = await tasklib.open_session(tiny / "arithmetic.onnx")
    await session._engine.run([A, B], wanted=[1])
    await session._engine.run([A, B], wanted=[], kept=[0])
    assert asked == [["difference"], ["sum"]]


@pytest.mark.parametrize("encoding", ["binary", "json"])
async def test_a_server_is_asked_only_for_the_outputs_in_use(kserve, monkeypatch, encoding):
    asked = []
    exchange = network.exchange

    async def recording(request, body):
        head, _ = json.JSONDecoder().raw_decode(body.decode("latin-1"))
        asked.extend(output["name"] for output in head["outputs"])
        return await exchange(request, body)

    session = await tasklib.open_session(f"{kserve}/arithmetic", encoding=encoding)
    monkeypatch.setattr(network, "exchange", recording)
    await session._engine.run([A, B], wanted=[1])
    assert asked == ["difference"]


async def test_ort_format(tiny, tmp_path):
    save_as_ort(tiny / "free.onnx", tmp_path / "free.ort")
    await session_contract.check_free_sizes(f"{tmp_path}/{{}}.ort", {})


@pytest.mark.parametrize("raw", [True, False])
@pytest.mark.parametrize("datatype", DTYPES)
async def test_tensor_protos(datatype, raw):
    values = session_contract.extremes(datatype)
    kind = onnx.helper.np_dtype_to_tensor_dtype(values.dtype)
    proto = onnx.numpy_helper.from_array(values) if raw else onnx.helper.make_tensor("x", kind, (2, 3), values.ravel())
    loaded = await tasklib.load_tensor(proto.SerializeToString())
    assert loaded.dtype == values.dtype
    assert loaded.tolist() == values.tolist()


async def test_npy_files_but_no_pickles(tmp_path):
    np.save(tmp_path / "a.npy", A)
    assert np.array_equal(await tasklib.load_tensor(tmp_path / "a.npy"), A)
    np.save(tmp_path / "pickle.npy", np.array([{}], object))
    for source in (tmp_path / "pickle.npy", (tmp_path / "a.npy").read_bytes()[:-1], b"just text"):
        with pytest.raises(tasklib.InputError, match="damaged"):
            await tasklib.load_tensor(source)


def test_tensors_print_short():
    assert format_tensor(np.arange(1000).reshape(10, 100)) == "INT64 [10,100] [0, 1, 2, ..., 997, 998, 999]"
    assert format_tensor(np.float32([0.1, 1e-9])) == "FP32 [2] [0.1, 1e-09]"
    assert format_tensor(np.arange(9) > 1) == "BOOL [9] [False, False, True, ..., True, True, True]"
    assert format_tensor(np.array(["a", "b" * 99])) == "BYTES [2] ['a', 'bbbbbbbbbbbb...bbbbbbbbbbbbb']"


def test_inspect(data, tiny, tmp_path):
    np.save(tmp_path / "a.npy", A)
    for path, lines in {
        data / "models/mobilenet_v1_0.25_224_quant.tflite": [
            "input: UINT8 [1,224,224,3] (150,528 elements, 150,528 bytes, scale 0.0078125, zero point 128)",
            "labels: 1001 ('background', 'tench',",
        ],
        data / "models/test_model_nl_classifier.tflite": ["INPUT: BYTES", "CUSTOM_OP_STRING_TO_FLOATS"],
        data / "onnx/super_resolution/super-resolution-10.onnx": ["input: FP32 [-1,1,224,224]\n", "producer: pytorch"],
        data / "tfjs/deeplab_pascal/model.json": ["ImageTensor: UINT8 [1,-1,-1,3]", "SemanticPredictions"],
        data / "tfjs/teachable_machine/model.json": ["FP32 [-1,224,224,3]"],
        tmp_path / "a.npy": ["FP32 [2,3] [0, 1, 2, 3, 4, 5]"],
    }.items():
        printed = subprocess.check_output([sys.executable, "-m", "tasklib", "inspect", path], text=True)
        assert [line for line in lines if line not in printed] == [], printed


async def test_the_wrong_runtime_is_told_apart(tiny):
    with pytest.raises(
        tasklib.BackendError, match="TFJS runs only in a browser. On CPython, use TFLite, ONNX or Remote"
    ):
        await tasklib.ImageClassification.MobileNet.TFJS.load()
    with pytest.raises(tasklib.ModelError, match="its format is ONNX, which TFLite cannot run"):
        await tasklib.open_session(tiny / "free.onnx", runtime="TFLite")
    with pytest.raises(tasklib.InputError, match="`encoding` is not an option of the ONNX runtime"):
        await tasklib.open_session(tiny / "free.onnx", encoding="json")
    assert (await tasklib.open_session((tiny / "free.onnx").read_bytes())).backend == "cpu"


async def test_remote_falls_back_to_json(kserve):
    await session_contract.check_free_sizes(f"{kserve}/{{}}?only=json", {})


async def test_remote_reuses_its_connection(kserve, monkeypatch):
    connections = []
    connect = socket.create_connection

    def counting(address, *arguments, **keywords):
        connections.append(address)
        return connect(address, *arguments, **keywords)

    session = await tasklib.open_session(f"{kserve}/arithmetic")
    monkeypatch.setattr(socket, "create_connection", counting)
    for _ in range(5):
        assert np.array_equal((await session.run({"a": A, "b": B}))["sum"], A + B)
    assert connections == []


async def test_remote_authorisation_and_unknown_models(kserve):
    await session_contract.check_free_sizes(f"{kserve}/{{}}?secured", {"headers": {"Authorization": "Bearer sesame"}})
    with pytest.raises(tasklib.DownloadError, match="HTTP 401.*`headers`"):
        await tasklib.open_session(f"{kserve}/free?secured")
    with pytest.raises(tasklib.DownloadError, match="HTTP 404.*nonesuch"):
        await tasklib.open_session(f"{kserve}/nonesuch")
    with pytest.raises(tasklib.InputError, match="one line of text each.$"):
        await tasklib.open_session(f"{kserve}/free", headers={"Authorization": "secret\r\nHost: other"})


async def test_remote_time_limit_and_other_servers(site):
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(tasklib.DownloadError, match="0.2 s"):
        await tasklib.open_session(f"http://127.0.0.1:{silent.getsockname()[1]}/v2/models/a", timeout=0.2)
    site.routes["/v2/models/a"] = b"<html>"
    with pytest.raises(tasklib.ModelError, match="not of the Open Inference Protocol"):
        await tasklib.open_session(f"{site.url}/v2/models/a")


@pytest.mark.parametrize("case", conformance_contract.CASES)
async def test_onnx_conformance(conformance, case):
    await conformance_contract.check_case(conformance / case)
