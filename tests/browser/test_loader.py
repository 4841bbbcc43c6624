"""How dist/ starts: what it fetches and when, from where, and in which thread."""

import gzip
import subprocess
import time
from collections import Counter

import pytest

import tasklib
from tasklib.vendoring.server import ISOLATION
from tests.support import goldens
from tests.support.faults import answer, slowly, stall, stall_midway
from tests.support.pages import BLANK, FACE_MODEL, FIND_FACE, HELPERS, LITERT, SCRIPT_TAG, adapted
from tests.support.programs import PROGRAMS
from tests.support.scripts import Scripts
from tools.harness.downloads import DIST

scripts = Scripts(__file__)


def packages(site):
    return Counter(path for path in site.requests if "/npm/" in path)


@pytest.mark.core
def test_nothing_loads_before_it_is_needed_and_each_package_loads_once(page, site, publishers, is_webkit):
    page.open(f"{site.url}/page.html").run("await tasklib.listCache()")
    assert site.requests == ["/page.html", "/dist/tasklib.js"]
    site.headers["Cache-Control"] = "no-cache"  # A script's offline copy is then taken from the browser's own.
    page.run(scripts.loadThreeDetectors)
    build = "litert_wasm_compat_internal" if is_webkit else "litert_wasm_internal"  # WebKit has no relaxed SIMD.
    imported = [adapted(f"{LITERT}/dist/index.js"), adapted(f"{LITERT}/wasm/{build}.js")]
    copied = imported if is_webkit else []  # Its test session is private, and keeps no file that it has imported.
    expected = Counter([FACE_MODEL, f"{LITERT}/wasm/{build}.wasm", *imported, *copied])
    assert packages(site) == expected
    page.run(scripts.loadSegmenter)
    [added] = (packages(site) - expected).elements()
    assert added.endswith("/selfie_segmentation.tflite")
    assert not publishers.requests
    assert not any("micropip" in path for path in site.requests)


@pytest.mark.parametrize("url", [None, FACE_MODEL], ids=["built-in", "by URL"])
def test_python_the_runtime_and_the_model_download_together(page, site, url):
    """With no Python to ask for them, the other two can only have been fetched beside it."""
    site.routes[adapted("/dist/pyodide/pyodide.asm.mjs")] = stall
    page.run(scripts.beginLoading, url=url)
    wanted = {"/dist/pyodide/pyodide.asm.wasm", f"{LITERT}/wasm/litert_wasm_internal.wasm", FACE_MODEL}
    for _ in range(300):
        if wanted <= set(site.requests):
            break
        time.sleep(0.1)
    assert wanted <= set(site.requests)


@pytest.mark.parametrize(
    "path",
    [
        "/dist/python.mjs",
        "/dist/pyodide/pyodide.asm.wasm",
        adapted("/dist/pyodide/pyodide.mjs"),
        "/dist/pyodide/tasks-picture.pack",
        f"{LITERT}/wasm/",
        FACE_MODEL,
    ],
)
@pytest.mark.core
def test_a_failed_load_can_be_tried_again(page, site, path):
    site.routes[path] = 503
    message = page.run(scripts.failureOfLoad)
    assert message.startswith("DownloadError: ")
    assert path in message
    del site.routes[path]
    goldens.check_astronaut_face(page.run(FIND_FACE))


@pytest.mark.parametrize("context", ["worker", "page"])
@pytest.mark.core
def test_an_isolated_page_gets_threads_even_from_another_origin(browser, site, isolated_site, context, is_webkit):
    tag = f'<script crossorigin src="{site.url}/dist/tasklib.js"></script>'
    isolated_site.routes["/page.html"] = BLANK + HELPERS + tag.encode()
    browser.open(f"{isolated_site.url}/page.html")
    goldens.check_astronaut_face(browser.run(FIND_FACE, context=context))
    build = "compat" if is_webkit else "threaded"  # LiteRT's threads need relaxed SIMD, which WebKit lacks.
    fetched = [path for path in packages(site) if path.endswith(".wasm")]
    assert fetched == [f"{LITERT}/wasm/litert_wasm_{build}_internal.wasm"]


@pytest.mark.parametrize("context", ["worker", "page"])
@pytest.mark.parametrize("model", ["arithmetic.tflite", "arithmetic.onnx"])
def test_threads_where_only_the_page_has_the_isolation_headers(browser, site, tiny, context, model):
    headers = {name.replace("-", "_"): value for name, value in ISOLATION.items()}
    site.routes["/page.html"] = answer(SCRIPT_TAG, Content_Type="text/html", **headers)
    assert browser.open(f"{site.url}/page.html").run(scripts.countThreads, model=model, context=context) == 12


@pytest.mark.parametrize(("context", "in_page"), [("worker", False), ("page", True)])
def test_where_python_runs(page, context, in_page):
    page.run(FIND_FACE, context=context)
    fetched_here = page.run(scripts.fetchedByThePage)
    assert any("pyodide.asm.wasm" in url for url in fetched_here) == in_page


@pytest.mark.parametrize("context", ["worker", "page"])
def test_the_module_in_a_users_worker_from_another_origin(page, site, context):
    site.routes["/app/worker.js"] = PROGRAMS / "users_worker.js"
    library = f"http://localhost:{site.port}/dist/tasklib.mjs"
    result = page.run(scripts.askUsersWorker, library=library, context=context)
    goldens.check_astronaut_face(result)


def test_packages_from_jsdelivr(page, site, publishers):
    goldens.check_astronaut_face(page.run(FIND_FACE, cdn="https://cdn.jsdelivr.net/npm"))
    assert not packages(site)
    fetched = {f"https://{path}" for path in publishers.requests if "litert" in path and path.endswith(".js")}
    assert fetched == set(page.run(scripts.scriptsOfTflite))


@pytest.mark.core
def test_progress_and_abort(page):
    aborted, reports = page.run(scripts.progressAndAbort)
    assert aborted.startswith("AbortError")
    size = (DIST / FACE_MODEL.removeprefix("/dist/")).stat().st_size
    ours = [(report["loaded"], report["total"]) for report in reports if report["file"].endswith(FACE_MODEL)]
    assert ours == sorted(set(ours))
    assert ours[-1] == (size, size)


def test_an_aborted_download_leaves_the_console_clean(page, site):
    site.routes["/stalled.tflite"] = stall_midway
    page.driver.get_log("browser")
    assert page.run(scripts.abortMidway, model="/stalled.tflite").startswith("AbortError")
    assert [entry["message"] for entry in page.driver.get_log("browser") if entry["level"] != "INFO"] == []


@pytest.mark.core
def test_results_are_plain_objects(page):
    assert page.run(scripts.inspectResult) == {"mask": "Uint8Array", "backend": "wasm", "shape": [1, 256, 256, 3]}


def test_the_old_packages_name_is_an_alias(page):
    assert page.run(scripts.isAliased)


def test_the_index_is_pythons(page):
    assert page.run(scripts.namesOfModels) == [entry.name for entry in tasklib.list_models()]


def test_the_index_can_be_filtered(page):
    names = page.run(scripts.namesOfModels, task="nl-classification", runtime="TFLite")
    assert names == [f"NLClassification.{name}.TFLite" for name in ("ZeroShot", "MultilingualZeroShot", "CustomModel")]


def test_hugging_faces_name_for_a_task_gets_a_suggestion(page):
    message = page.run(scripts.failureOfTask, task="text-classification")
    assert message == 'InputError: "text-classification" is not a task. Did you mean "nl-classification"?'


def test_the_script_tag_is_small():
    assert len(gzip.compress((DIST / "tasklib.js").read_bytes())) <= 15_000


def test_each_load_waits_for_python_under_its_own_timeout(page, site):
    path = adapted("/dist/pyodide/pyodide.mjs")
    site.routes[path] = slowly(answer((DIST / path.removeprefix("/dist/")).read_bytes()))
    hasty, patient = page.run(scripts.loadWithTimeouts)
    assert "sent nothing for 0.2 s" in hasty
    assert patient == "no error"


@pytest.mark.parametrize("model", ["arithmetic.tflite", "arithmetic.onnx"])
def test_more_threads_than_cores_are_not_started(browser, isolated_site, tiny, model):
    isolated_site.routes["/tiny/"] = tiny
    total = browser.open(f"{isolated_site.url}/page.html").run(
        scripts.countThreads,
        model=model,
        context="worker",
    )
    assert total == 12


@pytest.mark.core
def test_a_page_that_was_opened_from_disk(browser, site, tmp_path):
    (path := tmp_path / "page.html").write_bytes(
        BLANK + HELPERS + f'<script src="{site.url}/dist/tasklib.js"></script>'.encode()
    )
    result, message = browser.open(path.as_uri()).run(
        scripts.predictFromDisk,
        url=f"{site.url}/dist/samples/astronaut.png",
    )
    goldens.check_astronaut_face(result)
    assert "Serve the folder over HTTP" in message


def test_an_old_browser_is_told_so(page):
    message = page.run(scripts.loadInOldBrowser)
    assert message.startswith(
        "BackendError: This browser is too old for tasklib: it lacks AbortSignal.any. Use at least"
    )


def test_node_can_import_the_module_and_is_told_that_it_is_no_browser():
    printed = subprocess.check_output(
        ["node", PROGRAMS / "load_in_node.js", (DIST / "tasklib.mjs").as_uri()], text=True
    )
    assert printed.startswith("BackendError: tasklib's JavaScript runs in a browser, and not in Node.")
