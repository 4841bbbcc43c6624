"""Faults at run time: each call ends, and the next good one works with no reload."""

import re

import pytest

from tests.support import goldens, stand_ins
from tests.support.faults import answer, hang_up, in_turn, slowly
from tests.support.pages import FIND_FACE
from tests.support.scripts import Scripts

scripts = Scripts(__file__)


def check(outcomes, expected):
    assert outcomes["right"] == [expected] * 3
    for outcome in outcomes["either"]:
        assert outcome == expected or re.match("BackendError: .*(lost|aborted|failed).*Call again", outcome), outcome


@pytest.mark.parametrize(
    ("watch", "ending", "backend"),
    [
        pytest.param("gpus", "/model.json", "webgl", id="lost context"),
        *(pytest.param("gpus", end, "webgpu", id=f"lost device {end}") for end in (".tflite", ".onnx", "/model.json")),
        *(pytest.param("engines", end, "wasm", id=f"abort {end}") for end in (".tflite", ".onnx", "/model.json")),
    ],
)
def test_an_engine_that_is_lost(page, tiny, watch, ending, backend):
    check(page.run(scripts.loseEngine, watch=watch, ending=ending, backend=backend), 12)


@pytest.mark.parametrize("watch", ["gpus", "engines"], ids=["lost context", "abort"])
def test_a_mediapipe_task_that_is_lost(page, data, watch):
    check(page.run(scripts.loseMediaPipeTask, watch=watch, url=f"/data/{goldens.MOBILENET}"), "cheeseburger")


@pytest.mark.core
def test_a_worker_that_dies(page):
    pending, results, closed = page.run(scripts.killWorker)
    assert all(message.startswith("BackendError: Python's worker died") for message in pending), pending
    assert closed.startswith("ModelError")
    for result in results:
        goldens.check_astronaut_face(result)


@pytest.mark.core
@pytest.mark.parametrize("context", ["worker", "page"])
def test_aborts_at_any_stage_crowds_and_closing(page, context):
    aborted, results, closing = page.run(
        scripts.abortEverywhere,
        context=context,
    )
    assert {message.partition(":")[0] for message in aborted} - {"no error"} == {"AbortError"}
    assert all(re.match("no error|ModelError: .*closed", message) for message in closing), closing
    for result in [*results, page.run(FIND_FACE)]:
        goldens.check_astronaut_face(result)


@pytest.mark.core
def test_the_very_same_model_comes_back(page, site, tiny):
    model = (tiny / "one_logit.onnx").read_bytes()
    site.routes["/changing/model.onnx"] = in_turn(
        answer(model), answer(stand_ins.red_classifier("Identity", weight=-2))
    )
    site.routes["/changing/labels.txt"] = in_turn(answer(b"cat\ndog"), answer(b"up\ndown"))
    before, after = page.run(scripts.reloadChangedModel)
    assert [result["classes"][0]["className"] for result in before] == ["dog"] * 3
    assert after == before


def test_a_signal_ends_the_wait_for_a_reload(page, site):
    page.run(scripts.loadAndKill)
    # A request that stalled for good would live on in the back/forward cache, and hold up the next test's.
    site.routes["/dist/python.mjs"] = slowly(hang_up)
    message = page.run(scripts.predictWithSignal)
    assert message.startswith("TimeoutError")


def test_a_stream_does_not_start_afresh_when_its_worker_dies(page, data):
    messages = page.run(scripts.killDuringStream)
    assert messages == ["BackendError: Python's worker died during the stream. Start the stream again."] * 2


def test_an_index_comes_back_when_its_worker_dies(page, zero_shot):
    before, after, added = page.run(scripts.killUnderIndex)
    assert [(match["position"], match["name"]) for match in before["matches"]] == [(2, "password"), (0, None)]
    assert after == before
    assert added == [3]
