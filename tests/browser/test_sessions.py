"""Raw sessions from Python in a page and in a worker, on every runtime and backend."""

import pytest
from pytest_pyodide import run_in_pyodide

from tasklib.core.tensors import DTYPES
from tests.contracts import conformance as conformance_contract
from tests.contracts import session as session_contract
from tests.support.programs import PROGRAMS
from tests.support.tiny_models import save_as_ort

TFJS_TYPES = {"BOOL", "UINT8", "INT32", "FP32", "BYTES"}
TARGETS = [
    *((".tflite", backend) for backend in ("wasm", "webgpu")),
    *((".onnx", backend) for backend in ("wasm", "webgpu")),
    *(("/model.json", backend) for backend in ("cpu", "wasm", "webgl", "webgpu")),
    ("?only=binary", "remote"),
    ("?only=json", "remote"),
]
COUNT_READS = (PROGRAMS / "count_gpu_reads.js").read_text()


def address(request, site, ending):
    base = request.getfixturevalue("kserve") if "?" in ending else f"{site.url}/tiny"
    return f"{base}/{{}}{ending}"


@run_in_pyodide
async def run_check(selenium, check, address, options):
    from tests.contracts import session as session_contract

    await getattr(session_contract, check)(address, options)


@pytest.mark.parametrize("check", session_contract.CHECKS)
@pytest.mark.parametrize(("ending", "backend"), TARGETS)
def test_contract(request, python, tiny, site, ending, backend, check):
    run_check(
        python,
        check=check,
        address=address(request, site, ending),
        options={"backend": backend},
    )


@run_in_pyodide
async def carried_datatypes(selenium, address):
    from tests.contracts import session as session_contract

    return await session_contract.carried_datatypes(address, {})


@pytest.mark.parametrize(
    ("ending", "expected"),
    [(".tflite", set(DTYPES) - {"BYTES"}), (".onnx", set(DTYPES)), ("/model.json", TFJS_TYPES), ("?", set(DTYPES))],
)
def test_datatypes(request, python, tiny, site, ending, expected):
    carried = carried_datatypes(
        python,
        address=address(request, site, ending),
    )
    assert set(carried) == expected


@run_in_pyodide
async def reads_of_outputs(selenium, url, count_reads):
    import js

    import tasklib
    from tests.contracts.session import A, B

    js.eval(count_reads)
    async with await tasklib.open_session(url, backend="webgpu") as session:
        js.reads = 0
        outputs = await session.run({"a": A, "b": B})
        return [js.reads, *(outputs[name].size and js.reads for name in ("sum", "sum", "difference"))]


@pytest.mark.parametrize("ending", [".tflite", ".onnx", "/model.json"])
def test_an_output_stays_on_the_gpu_until_it_is_asked_for(python, tiny, site, ending):
    reads = reads_of_outputs(
        python,
        url=f"{site.url}/tiny/arithmetic{ending}",
        count_reads=COUNT_READS,
    )
    assert reads == [0, 1, 1, 2]


@run_in_pyodide
async def reads_of_kept_outputs(selenium, url, count_reads):
    import js

    import tasklib
    from tests.contracts.session import A, B

    js.eval(count_reads)
    async with (
        await tasklib.open_session(url, backend="webgpu") as on_gpu,
        await tasklib.open_session(url, backend="wasm") as on_cpu,
    ):
        js.reads = 0
        held = A
        for _ in range(3):
            held, _ = await on_gpu._engine.run([held, B], wanted=[], kept=[0])
        reads = js.reads
        total, _ = await on_cpu._engine.run([held, B])
        return reads, total.tolist()


@pytest.mark.parametrize("ending", [".tflite", ".onnx", "/model.json"])
def test_a_kept_output_leaves_the_gpu_only_for_another_backend(python, tiny, site, ending):
    reads, total = reads_of_kept_outputs(
        python,
        url=f"{site.url}/tiny/arithmetic{ending}",
        count_reads=COUNT_READS,
    )
    assert reads == 0
    assert total == (session_contract.A + 4 * session_contract.B).tolist()


@run_in_pyodide
async def check_conformance(selenium, site, cases):
    from tests.contracts import conformance as conformance_contract
    from tests.contracts import session as session_contract

    for case in cases:
        await conformance_contract.check_case(f"{site}/conformance/{case}")
    await session_contract.check_free_sizes(site + "/tiny/{}.ort", {})


def test_onnx_conformance_and_ort_format(python, conformance, tiny, site):
    save_as_ort(tiny / "free.onnx", tiny / "free.ort")
    check_conformance(
        python,
        site=site.url,
        cases=conformance_contract.CASES,
    )
