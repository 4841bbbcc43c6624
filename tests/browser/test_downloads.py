"""Downloads, integrity and the cache in a browser."""

import re
import shutil
from functools import partial

import pytest
from pytest_pyodide import run_in_pyodide

from tasklib.vendoring.server import Handler
from tests.contracts import download as download_contract
from tests.support import faults, goldens
from tests.support.pages import FACE_MODEL, FIND_FACE, LITERT, SCRIPT_TAG, adapted
from tests.support.scripts import Scripts
from tools.harness.browsers import PageError
from tools.harness.downloads import DIST
from tools.harness.loopback import running, serving

scripts = Scripts(__file__)


@run_in_pyodide
async def run_check(selenium, check, site):
    import tasklib
    import tests.contracts.download as it

    await tasklib.clear_cache()
    await getattr(it, check)(site)


@pytest.mark.parametrize("check", download_contract.CHECKS)
def test_contract(python, site, tiny, check):
    site.routes |= faults.routes(tiny)
    run_check(
        python,
        check=check,
        site=site.url,
    )


@pytest.mark.core
def test_faults_reach_javascript_typed(page, site, tiny):
    site.routes |= faults.routes(tiny)
    with serving({"/": faults.answer((tiny / "free.onnx").read_bytes(), cors=False)}) as foreign:
        expected = {
            f"/faulty/{name}": f"{kind.__name__}: .*{cause}" for name, (kind, cause) in download_contract.FAULTS.items()
        }
        expected[f"{foreign.url}/closed.onnx"] = "DownloadError: .*closed.onnx.*CORS"
        messages = page.run(
            scripts.openFaulty,
            urls=list(expected),
        )
    for pattern, message in zip(expected.values(), messages, strict=True):
        assert re.match(pattern, message), message
    goldens.check_astronaut_face(page.run(FIND_FACE))


@pytest.mark.core
@pytest.mark.parametrize("path", ["/dist/pyodide/tasks-picture.pack", "/dist/pyodide/pyodide.asm.wasm", FACE_MODEL])
def test_a_changed_file_is_never_used(page, site, path):
    site.routes[path] = (DIST / path.removeprefix("/dist/")).read_bytes() + b" "
    assert re.match(f"DownloadError: .*{re.escape(path)} .*sha256", page.run(scripts.failureOfLoad))
    del site.routes[path]
    goldens.check_astronaut_face(page.run(FIND_FACE))


@pytest.mark.parametrize("file", ["dist/index.js", "wasm/litert_wasm_internal.wasm"])
def test_a_changed_file_of_a_runtime_on_a_cdn_is_never_used(page, site, file):
    path = f"{LITERT}/{file}"
    site.routes |= {"/cdn/": DIST / "npm", path.replace("/dist/npm/", "/cdn/"): b"changed"}
    with pytest.raises(PageError, match=f"DownloadError: .*{file} .*sha256"):
        page.run(FIND_FACE, cdn="/cdn/")


@pytest.mark.parametrize("context", ["worker", "page"])
def test_wrong_mime_types(page, site, context):
    page.run("tasklib.configure({ context })", context=context)
    for name in (
        "python.mjs",
        "pyodide/pyodide.asm.wasm",
        adapted("/dist/pyodide/pyodide.asm.mjs").removeprefix("/dist/"),
    ):
        site.routes[f"/dist/{name}"] = faults.answer((DIST / name).read_bytes(), Content_Type="text/plain")
    assert re.match("DownloadError: .*python.mjs.*as JavaScript", page.run(scripts.failureOfLoad))
    del site.routes["/dist/python.mjs"]  # The others are run from their bytes, whatever their type.
    goldens.check_astronaut_face(page.run(FIND_FACE))


@pytest.mark.core
def test_a_second_visit_needs_neither_the_models_server_nor_any_checked_file(page, site):
    with serving({"/faces.tflite": DIST / FACE_MODEL.removeprefix("/dist/")}) as other:
        url = f"{other.url}/faces.tflite"
        assert url in [file["url"] for file in page.run(scripts.loadAndListCache, model=url)]
    site.requests.clear()
    # The visit is in a frame, since WebKit's test session is private, and keeps a cache only while a page has it open.
    result = page.run(scripts.visitAgain, url=url)
    goldens.check_astronaut_face(result)
    assert not [path for path in site.requests if re.search("/npm/|/pyodide/", path) and not path.endswith(".mjs")]


def test_a_refused_file_that_was_fetched_while_python_started_is_not_cached(page, site, tiny):
    site.routes |= faults.routes(tiny)
    url = f"{site.url}/faulty/page.tflite"
    message, cached = page.run(
        "return [await failure(tasklib.load('object-detection', url)), await tasklib.listCache()]", url=url
    )
    assert "web page" in message
    assert url not in [file["url"] for file in cached]


def test_damaged_entries_are_fetched_again_and_two_tabs_may_write_at_once(page, site):
    results = page.run(scripts.findInTwoTabs)
    page.run(scripts.damageCache)
    site.requests.clear()
    for result in [*results, page.run(FIND_FACE)]:
        goldens.check_astronaut_face(result)
    assert FACE_MODEL in site.requests


def test_an_entry_of_layout_1_opens(page, site):
    """Written out by hand, so that a later layout cannot drop it unnoticed."""
    page.run(
        scripts.writeLayout1,
        path=FACE_MODEL,
    )
    site.routes[FACE_MODEL] = 404
    goldens.check_astronaut_face(page.run(FIND_FACE))


@pytest.mark.parametrize("fault", ["full", "absent"])
def test_storage_that_is_full_or_absent(page, fault):
    result = page.run(scripts.findWithoutStorage, fault=fault)
    goldens.check_astronaut_face(result)
    assert page.run("return tasklib.listCache()") == []


def test_credentials_do_not_follow_a_redirect(page, site):
    with serving({}) as other:
        site.routes["/v2/models/a"] = faults.answer(status=302, Location=f"{other.url}/v2/models/a")
        message = page.run("return failure(tasklib.openSession('/v2/models/a', { headers: { 'X-Key': 'secret' } }))")
    assert message[:13] == "DownloadError"
    assert other.requests == []


@pytest.mark.parametrize("handler", [Handler, faults.ByDate])
def test_a_file_that_is_rolled_back_is_fetched_again(browser, tmp_path, tiny, handler):
    (tmp_path / "dist").symlink_to(DIST)
    (tmp_path / "page.html").write_bytes(SCRIPT_TAG)
    shutil.copy(tiny / "one_logit.onnx", tmp_path)
    with running(partial(handler, directory=tmp_path)) as port:
        browser.open(f"http://127.0.0.1:{port}/page.html")
        for content in faults.versions(tmp_path / "labels.txt", b"new", b"old"):
            assert browser.run(scripts.labelsBeside) == [content.decode()]


@pytest.mark.core
@pytest.mark.parametrize("isolated", [False, True])
def test_a_folder_on_a_host_whose_404s_lack_cors_headers(browser, site, isolated_site, tiny, isolated):
    site.routes["/page.html"] = SCRIPT_TAG
    browser.open(f"{(isolated_site if isolated else site).url}/page.html")
    routes = {"/": faults.answer(status=404, cors=False), "/pets/labels.txt": b"cat\ndog"}
    with serving(routes | {"/pets/model.onnx": tiny / "one_logit.onnx"}) as nginx:
        for folder in ("pets/", "pets"):
            assert browser.run(scripts.labelsOfFolder, url=f"{nginx.url}/{folder}") == ["cat", "dog"]
        with pytest.raises(PageError, match="DownloadError: .*absent.*CORS"):
            browser.run(scripts.labelsOfFolder, url=f"{nginx.url}/other/")


def test_a_side_file_that_cannot_be_reached_is_not_taken_for_absent(page, tiny):
    with serving({"/model.onnx": tiny / "one_logit.onnx", "/config.json": faults.hang_up}) as other:
        message = page.run("return failure(tasklib.load('image-classification', url))", url=f"{other.url}/")
    assert re.match("DownloadError: Could not reach .*config.json", message)


@pytest.mark.core
def test_the_caches_limit_spares_python_and_open_models(page, site, tiny):
    content = (tiny / "free.onnx").read_bytes()
    site.routes |= {f"/{name}.onnx": content for name in "abcde"}
    after, others_are_kept = page.run(
        scripts.loadUnderLimit,
        size=len(content),
    )
    assert after == [f"{site.url}/{name}.onnx" for name in "abe"]
    assert others_are_kept is True
