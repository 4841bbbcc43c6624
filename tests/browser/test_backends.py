"""The backend guarantee, and that a model fetches only what its runtime and backend need."""

import re

import pytest

import tasklib
from tests.support import goldens, matrix
from tests.support.pages import SCRIPT_TAG
from tests.support.scripts import Scripts
from tools.harness.browsers import chromium
from tools.harness.loopback import jsdelivr_routes

scripts = Scripts(__file__)

GRAPH = {"model": "/data/tfjs/mobilenet_v1_025_graph/model.json", "labels": matrix.IMAGENET, "mean": 0, "std": 255}
LAYERS = {"modelUrl": "/data/tfjs/mobilenet_v1_025_layers/model.json"}
CORE, CONVERTER = "tfjs-core", "tfjs-converter"


def test_three_tfjs_models_on_three_backends_at_once(page, data, tiny):
    """Each model's output has a width of its own, by which wrapped kernels tell where its work was really done."""
    backends, answers, worked = page.run(
        scripts.threeBackendsAtOnce,
        graph=GRAPH,
        layers=LAYERS,
    )
    assert backends == ["wasm", "webgl", "cpu"]
    assert answers == ["cheeseburger", "cheeseburger", 12] * 3
    assert worked == ["1000 on webgl", "1001 on wasm", "3 on cpu"]


def test_a_backend_that_cannot_be_had_is_never_replaced(site, tiny):
    site.routes["/page.html"] = SCRIPT_TAG
    with chromium(None, "--disable-gpu", "--disable-software-rasterizer") as bare:
        messages = bare.open(f"{site.url}/page.html").run(scripts.askForBackends)
    no_adapter = "cannot run on 'webgpu': this browser offers no WebGPU adapter. What works here: wasm"
    assert messages == [
        f"BackendError: TFLite {no_adapter}.",
        f"BackendError: ONNX {no_adapter}.",
        "BackendError: ONNX cannot run on 'cuda': it has no such backend. What works here: wasm.",
        f"BackendError: TFJS {no_adapter} and cpu.",
        "BackendError: TFJS cannot run on 'webgl': this browser offers no WebGL 2. What works here: wasm and cpu.",
        "no error",
        "BackendError: MediaPipe cannot run on any backend: this browser offers no WebGL 2. "
        "What works here: another runtime.",
    ]


@pytest.mark.parametrize(("renderer", "expected"), [(None, "wasm"), ("ANGLE (Intel, Iris Xe)", "webgl")])
def test_tfjs_takes_webgl_only_when_it_is_hardware(page, tiny, renderer, expected):
    assert expected == page.run(
        scripts.automaticBackend,
        renderer=renderer,
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (GRAPH | {"backend": "cpu"}, {CORE, CONVERTER, "tfjs-backend-cpu"}),
        (GRAPH | {"backend": "webgl"}, {CORE, CONVERTER, "tfjs-backend-cpu", "tfjs-backend-webgl"}),
        (GRAPH | {"backend": "webgpu"}, {CORE, CONVERTER, "tfjs-backend-webgpu"}),
        (GRAPH | LAYERS | {"model": None, "labels": ["a"] * 1000}, {CORE, "tfjs-layers", "tfjs-backend-wasm"}),
        ({"model": f"/data/{goldens.MOBILENET}"}, {"core"}),
        ({"model": f"/data/{goldens.MOBILENET}", "runtime": "MediaPipe"}, {"tasks-vision"}),
        ({"model": "/data/onnx/shufflenet/shufflenet-v2-12-int8.onnx"} | matrix.SHUFFLENET, {"onnxruntime-web"}),
    ],
)
def test_only_the_needed_packages_are_fetched(page, site, http_cache, publishers, data, options, expected):
    page.run("await tasklib.load('image-classification', options)", options=options)
    fetched = [path for path in site.requests if "/npm/" in path]
    assert {re.search(r"([\w-]+)@\d", path)[1] for path in fetched} == expected
    assert len(fetched) == len(set(fetched))
    assert "tfjs" in str(expected) or not re.search("webgpu|jspi|asyncify", str(fetched))
    assert publishers.requests == []


@pytest.mark.parametrize("backend", ["cpu", "webgl", "wasm"])
def test_an_older_tfjs(page, publishers, data, backend):
    urls = [url for group in tasklib.dependency_packages("TFJS", backend, "3.6.0") for url in group]
    publishers.routes |= jsdelivr_routes(*(re.search("npm/(.*@3.6.0)", url)[1] for url in urls))
    best = page.run(
        scripts.olderTfjs,
        options=GRAPH | {"backend": backend, "version": "3.6.0"},
    )
    assert best == "cheeseburger"
    assert {f"https://{path}" for path in publishers.requests if path.endswith(".js")} == set(urls)


def test_several_mediapipe_tasks_share_a_worker_and_ask_nobody(page, site, data):
    page.run(scripts.watchRequests)
    files = [goldens.SSD, goldens.DEEPLAB, goldens.REVIEWS]
    cases = list(map(goldens.first_case, files))
    for context in ("page", "worker"):
        results = page.run(
            scripts.severalMediaPipeTasks,
            context=context,
            jobs=[(goldens.task_of(case), file, case["input"]) for case, file in zip(cases, files, strict=True)],
        )
        for case, result in zip(cases, results, strict=True):
            goldens.check(case, result)
    assert page.run("return refused") == []


def test_sessions_and_remote_from_javascript(warm, tiny, kserve):
    sums, wide, refused, wrong = warm.run(
        scripts.sessionsAndRemote,
        kserve=kserve,
    )
    assert sums == {"shape": [1, 3], "data": [2, 4, 6]}
    assert wide == [str(2**62 + 1), [3, 2]]
    assert re.match("DownloadError: .*HTTP 401.*`headers`", refused)
    assert wrong == "InputError: Input 'x' must be INT64 [2,3], but it is FP32 [1,3]."
