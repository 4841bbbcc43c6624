"""Remote against a real Triton server."""

import os
import signal
import socket
import subprocess
import sysconfig
import time
from contextlib import suppress

import httpx
import numpy as np
import pytest

import tasklib
from tests.contracts import session as session_contract
from tools.harness.downloads import BUILD, ROOT

pytestmark = pytest.mark.heavy

RED = {"labels": ["cat", "dog"], "mean": 0, "std": 255, "activation": "sigmoid"}


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return [str(listener.getsockname()[1]) for listener in (first, second)]


def wait_until_ready(server, model):
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{model}/ready", trust_env=False).is_success:
                return
        time.sleep(0.5)
    pytest.fail("Triton did not start.")


@pytest.fixture(scope="module")
def triton(tiny, tmp_path_factory):
    programs = BUILD.resolve() / "venv-triton/bin"
    environment = os.environ | {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR"),
        "PYTRITON_HOME": str(tmp_path_factory.mktemp("triton")),
    }
    ports = free_ports()
    models = f"http://127.0.0.1:{ports[0]}/v2/models"
    command = [programs / "python", ROOT / "tests/support/triton_server.py", tiny, *ports]
    with subprocess.Popen(command, env=environment, start_new_session=True) as server:
        try:
            wait_until_ready(server, f"{models}/red.onnx")  # It is bound last.
            yield models
        finally:
            os.killpg(server.pid, signal.SIGKILL)  # Triton would take half a minute to leave in good order.


@pytest.fixture(params=["binary", "json"])
def encoding(request):
    return request.param


@pytest.mark.parametrize("check", session_contract.CHECKS)
async def test_contract(triton, encoding, check):
    await getattr(session_contract, check)(f"{triton}/{{}}", {"encoding": encoding})


@pytest.mark.parametrize("datatype", ["BYTES", "INT64"])
async def test_strings_and_wide_numbers(triton, encoding, datatype):
    values = session_contract.extremes(datatype)
    session = await tasklib.open_session(f"{triton}/reshape-{datatype}", encoding=encoding)
    assert (await session.run({"x": values}))["y"].tolist() == values.reshape(3, 2).tolist()


async def test_outputs_are_told_apart_in_whatever_order_they_come(triton, encoding):
    session = await tasklib.open_session(f"{triton}/arithmetic", encoding=encoding)
    a, b = session_contract.A, session_contract.B
    for wanted in ([0, 1], [1, 0]):
        outputs = await session._engine.run([a, b], wanted=wanted)
        by_name = {spec.name: output.tolist() for spec, output in zip(session.signature.outputs, outputs, strict=True)}
        assert by_name == {"sum": (a + b).tolist(), "difference": (a - b).tolist()}


@pytest.mark.parametrize("path", ["sums-v1.5", "sums-v1.5/", "sums-v1.5/versions/3"])
@pytest.mark.parametrize("options", [{}, {"encoding": "json"}])
async def test_a_name_with_a_dot_a_version_and_more_rows_than_a_batch_holds(triton, path, options):
    session = await tasklib.open_session(f"{triton}/{path}", **options)
    for count in (3, 9, 5):
        rows = np.arange(count * 3, dtype=np.float32).reshape(count, 3)
        assert np.array_equal((await session.run({"a": rows, "b": rows}))["sum"], 6 * rows)


@pytest.mark.parametrize("path", ["sums-v1.5/versions/2", "sums-v1.6", "nonesuch"])
async def test_a_model_or_version_that_it_lacks(triton, path):
    with pytest.raises(tasklib.DownloadError, match="is not available.*Check the model's name"):
        await tasklib.open_session(f"{triton}/{path}")


async def test_a_task_on_a_model_that_is_named_like_a_file(triton):
    with pytest.raises(tasklib.ModelError, match='Pass `runtime` "Remote"'):
        await tasklib.load("image-classification", f"{triton}/red.onnx", **RED)
    model = await tasklib.load("image-classification", f"{triton}/red.onnx", runtime="Remote", **RED)
    best = (await model.predict(np.full((9, 9, 3), 255, np.uint8))).classes[0]
    assert best.class_name == "dog"
    assert best.score == pytest.approx(1 / (1 + np.exp(-2)))


async def test_a_file_that_only_lies_in_such_a_place_is_still_a_file(site, tiny):
    site.routes["/v2/models/sums.bin"] = tiny / "arithmetic.onnx"
    assert (await tasklib.open_session(f"{site.url}/v2/models/sums.bin")).backend == "cpu"
