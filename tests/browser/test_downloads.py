"""Downloads, integrity and the cache in a browser."""

import re
import shutil
from functools import partial

import pytest
from pytest_pyodide import run_in_pyodide

from tasklib.vendoring.server import Handler
from tests.contracts import download as download_contract
from tests.support import faults, goldens
from tests.support.pages import FACE_MODEL, FIND_FACE, LITERT, SCRIPT_TAG
from tools.harness.downloads import DIST
from tools.harness.loopback import running, serving

LOAD_FACES = "return failure(tasklib.ObjectDetection.BlazeFace.TFLite.load())"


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
            """
            await Promise.all(["TFLite", "ONNX", "TFJS"].map((runtime) => tasklib.preload({ runtime })));
            return Promise.all(urls.map((url) => failure(tasklib.openSession(url, url.includes("stall") ? { timeout: 0.2 } : {}))));
            """,
            urls=list(expected),
        )
    for pattern, message in zip(expected.values(), messages, strict=True):
        assert re.match(pattern, message), message
    goldens.check_astronaut_face(page.run(FIND_FACE))


@pytest.mark.core
@pytest.mark.parametrize("path", ["/dist/pyodide/tasks-picture.pack", f"{LITERT}/dist/index.js", FACE_MODEL])
def test_a_changed_file_is_never_used(page, site, path):
    site.routes[path] = (DIST / path.removeprefix("/dist/")).read_bytes() + b" "
    assert re.match(f"DownloadError: .*{re.escape(path)} .*sha256", page.run(LOAD_FACES))
    del site.routes[path]
    goldens.check_astronaut_face(page.run(FIND_FACE))


@pytest.mark.parametrize("context", ["worker", "page"])
def test_wrong_mime_types(page, site, context):
    page.run("tasklib.configure({ context })", context=context)
    for name in ("python.mjs", "pyodide/pyodide.asm.wasm", "pyodide/pyodide.asm.mjs"):
        site.routes[f"/dist/{name}"] = faults.answer((DIST / name).read_bytes(), Content_Type="text/plain")
    assert re.match("DownloadError: .*python.mjs.*as JavaScript", page.run(LOAD_FACES))
    del site.routes["/dist/python.mjs"]  # The others are run from their bytes, whatever their type.
    goldens.check_astronaut_face(page.run(FIND_FACE))


@pytest.mark.core
def test_a_second_visit_needs_neither_the_models_server_nor_any_checked_file(page, site):
    load = "await tasklib.ObjectDetection.BlazeFace.TFLite.load({ model }); return tasklib.listCache()"
    with serving({"/faces.tflite": DIST / FACE_MODEL.removeprefix("/dist/")}) as other:
        url = f"{other.url}/faces.tflite"
        assert url in [file["url"] for file in page.run(load, model=url)]
    site.requests.clear()
    # The visit is in a frame, since WebKit's test session is private, and keeps a cache only while a page has it open.
    visit = f"""
        const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {{ src: location }}));
        await new Promise((resolve) => (frame.onload = resolve));
        const {{ tasklib }} = frame.contentWindow;
        {FIND_FACE.replace("load()", "load({ model: url })")}
    """
    result = page.run(visit, url=url)
    goldens.check_astronaut_face(result)
    assert not [path for path in site.requests if "/npm/" in path or "/pyodide/" in path]


def test_a_refused_file_that_was_fetched_while_python_started_is_not_cached(page, site, tiny):
    site.routes |= faults.routes(tiny)
    url = f"{site.url}/faulty/page.tflite"
    message, cached = page.run(
        "return [await failure(tasklib.load('object-detection', url)), await tasklib.listCache()]", url=url
    )
    assert "web page" in message
    assert url not in [file["url"] for file in cached]


def test_damaged_entries_are_fetched_again_and_two_tabs_may_write_at_once(page, site):
    results = page.run(f"""
        const frames = [1, 2].map(() => document.body.appendChild(Object.assign(document.createElement("iframe"), {{ src: location }})));
        await Promise.all(frames.map((frame) => new Promise((resolve) => (frame.onload = resolve))));
        const find = async ({{ contentWindow: {{ tasklib }} }}) => {{ {FIND_FACE} }};
        return Promise.all(frames.map(find));
    """)
    page.run("""
        await tasklib.listCache(); // It waits for the writes.
        const cache = await caches.open("tasklib-v1");
        for (const key of await cache.keys()) {
          const entry = await cache.match(key), bytes = await entry.bytes();
          bytes[bytes.length >> 1] ^= 1;
          await cache.put(key, new Response(bytes, entry));
        }
    """)
    site.requests.clear()
    for result in [*results, page.run(FIND_FACE)]:
        goldens.check_astronaut_face(result)
    assert FACE_MODEL in site.requests


def test_an_entry_of_layout_1_opens(page, site):
    """Written out by hand, so that a later layout cannot drop it unnoticed."""
    page.run(
        """
        const bytes = await (await fetch(path)).bytes();
        const sha256 = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
        const headers = { tasklib: encodeURIComponent(JSON.stringify({ url: path, size: bytes.length, sha256, validator: "" })) };
        await (await caches.open("tasklib-v1")).put(`https://tasklib.invalid/${sha256}`, new Response(bytes, { headers }));
        """,
        path=FACE_MODEL,
    )
    site.routes[FACE_MODEL] = 404
    goldens.check_astronaut_face(page.run(FIND_FACE))


@pytest.mark.parametrize(
    "breakage",
    [
        "Cache.prototype.put = async () => { throw new DOMException('full', 'QuotaExceededError'); }",
        "Object.defineProperty(globalThis, 'caches', { value: undefined })",
    ],
)
def test_storage_that_is_full_or_absent(page, breakage):
    goldens.check_astronaut_face(page.run(f"tasklib.configure({{ context: 'page' }}); {breakage}; {FIND_FACE}"))
    assert page.run("return tasklib.listCache()") == []


def test_credentials_do_not_follow_a_redirect(page, site):
    with serving({}) as other:
        site.routes["/v2/models/a"] = faults.answer(status=302, Location=f"{other.url}/v2/models/a")
        message = page.run("return failure(tasklib.openSession('/v2/models/a', { headers: { 'X-Key': 'secret' } }))")
    assert (message[:13], other.requests) == ("DownloadError", [])


@pytest.mark.parametrize("handler", [Handler, faults.ByDate])
def test_a_file_that_is_rolled_back_is_fetched_again(browser, tmp_path, tiny, handler):
    (tmp_path / "dist").symlink_to(DIST)
    (tmp_path / "page.html").write_bytes(SCRIPT_TAG)
    shutil.copy(tiny / "one_logit.onnx", tmp_path)
    load = "return (await tasklib.load('image-classification', 'one_logit.onnx', { labels: 'labels.txt', mean: 0, std: 1 })).labels"
    with running(partial(handler, directory=tmp_path)) as port:
        browser.open(f"http://127.0.0.1:{port}/page.html")
        for content in faults.versions(tmp_path / "labels.txt", b"new", b"old"):
            assert browser.run(load) == [content.decode()]


@pytest.mark.core
@pytest.mark.parametrize("isolated", [False, True])
def test_a_folder_on_a_host_whose_404s_lack_cors_headers(browser, site, isolated_site, tiny, isolated):
    site.routes["/page.html"] = SCRIPT_TAG
    browser.open(f"{(isolated_site if isolated else site).url}/page.html")
    routes = {"/": faults.answer(status=404, cors=False), "/pets/labels.txt": b"cat\ndog"}
    load = "tasklib.load('image-classification', url, { mean: 0, std: 255 })"
    with serving(routes | {"/pets/model.onnx": tiny / "one_logit.onnx"}) as nginx:
        for folder in ("pets/", "pets"):
            assert browser.run(f"return (await {load}).labels", url=f"{nginx.url}/{folder}") == ["cat", "dog"]
        assert re.match(
            "DownloadError: .*absent.*CORS", browser.run(f"return failure({load})", url=f"{nginx.url}/other/")
        )


def test_a_side_file_that_cannot_be_reached_is_not_taken_for_absent(page, tiny):
    def hang_up(handler):
        handler.close_connection = True

    with serving({"/model.onnx": tiny / "one_logit.onnx", "/config.json": hang_up}) as other:
        message = page.run("return failure(tasklib.load('image-classification', url))", url=f"{other.url}/")
    assert re.match("DownloadError: Could not reach .*config.json", message)


@pytest.mark.core
def test_the_caches_limit_spares_python_and_open_models(page, site, tiny):
    content = (tiny / "free.onnx").read_bytes()
    site.routes |= {f"/{name}.onnx": content for name in "abcde"}
    after, others_are_kept = page.run(
        """
        const load = (name) => tasklib.openSession(`/${name}.onnx`);
        await load("a");
        for (const name of "bcdb") (await load(name)).close();
        const before = await tasklib.listCache();
        tasklib.configure({ cacheLimit: before.reduce((sum, file) => sum + file.size, 0) - size });
        await load("e");
        const after = (await tasklib.listCache()).map(({ url }) => url);
        return [after.filter((url) => url.endsWith(".onnx")), after.length === before.length - 1];
        """,
        size=len(content),
    )
    assert (after, others_are_kept) == ([f"{site.url}/{name}.onnx" for name in "abe"], True)
