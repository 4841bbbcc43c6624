"""Python's snapshot, the packs beside it, and what begins while Python boots."""

import gzip
import hashlib
import inspect
import json
import re
import time

import pytest

from tasklib.downloads.pins import pins
from tasklib.formats.labels import parse_labels
from tests.support import goldens
from tests.support.faults import stall
from tests.support.pages import FIND_FACE, LITERT, adapted
from tests.support.programs import PROGRAMS
from tests.support.scripts import Scripts
from tools.harness.browsers import PageError
from tools.harness.downloads import DIST, ROOT

scripts = Scripts(__file__)

SNAPSHOT, MODULES = "/dist/pyodide/tasks-snapshot.pack", "/dist/pyodide/tasks-packages.pack"
PACK = (DIST / SNAPSHOT.removeprefix("/dist/")).read_bytes()


def packs(site):
    return {re.sub(r".*tasks-|\.pack", "", path) for path in site.requests if path.endswith(".pack")}


def wait_for(site, *endings):
    for _ in range(200):
        missing = [ending for ending in endings if not any(path.endswith(ending) for path in site.requests)]
        if not missing:
            break
        time.sleep(0.1)
    assert missing == []


def serve_as_if_built_so(site, pack):
    """Serve another snapshot, and a loader that expects its hash."""
    old, new = (hashlib.sha256(content).hexdigest().encode() for content in (PACK, pack))
    site.routes |= {SNAPSHOT: pack, "/dist/python.mjs": (DIST / "python.mjs").read_bytes().replace(old, new)}


def of_another_pyodide():
    content = bytearray(gzip.decompress(PACK))
    content[content.index(b"\0snp") + 16] ^= 1  # Pyodide's magic number, and then the id of its build.
    return gzip.compress(content, 1)


def of_another_table():
    content = gzip.decompress(PACK)
    assert b'"numpyStart":' in content
    return gzip.compress(re.sub(rb'(?<="numpyStart":)\d', b" ", content), 1)


@pytest.mark.core
def test_python_starts_from_its_snapshot_and_gets_a_pack_for_each_kind_of_input(page, site, tiny):
    goldens.check_astronaut_face(page.run(FIND_FACE))
    assert packs(site) == {"snapshot", "numpy", "picture"}
    page.run(scripts.preload, task="question-and-answer")
    assert packs(site) == {"snapshot", "numpy", "picture", "text"}


@pytest.mark.core
@pytest.mark.parametrize("fault", ["damaged", "stale"])
def test_a_bad_snapshot_gives_way_to_the_ordinary_start(page, site, fault):
    if fault == "damaged":
        site.routes[SNAPSHOT] = PACK[:-1]
    else:
        serve_as_if_built_so(site, of_another_pyodide())
    goldens.check_astronaut_face(page.run(FIND_FACE))
    assert packs(site) == {"snapshot", "numpy", "packages", "picture"}


def test_a_snapshot_with_other_functions_is_not_restored(page, site):
    serve_as_if_built_so(site, of_another_table())
    warnings = page.run(scripts.warningsOfStart)
    assert re.search(r"without its snapshot.*taken with \d+ functions", warnings[-1])


def test_with_neither_pack_the_load_fails_and_can_be_tried_again(page, site):
    site.routes |= {SNAPSHOT: 404, MODULES: 404}
    assert re.match(f"DownloadError: .*{MODULES}", page.run(scripts.failureOfPreload))
    del site.routes[SNAPSHOT]
    goldens.check_astronaut_face(page.run(FIND_FACE))


def test_the_snapshot_holds_nothing_of_the_machine_that_made_it():
    content = gzip.decompress(PACK)
    assert [text for text in (str(ROOT), "/tmp/tmp", "snapshot.mjs") if text.encode() in content] == []


@pytest.fixture
def seen_from_inside(page):
    return json.loads(page.run(scripts.runPython, code=(PROGRAMS / "seen_from_inside.py").read_text()))


def test_a_function_keeps_its_file_and_line(seen_from_inside):
    _, first = inspect.getsourcelines(parse_labels)
    assert seen_from_inside["place"] == f"tasklib/formats/labels.py:{first}"


def test_every_build_has_the_same_hash_seed(seen_from_inside):
    assert seen_from_inside["hash_randomization"] == 0


def test_a_module_that_is_left_out_says_so(page):
    with pytest.raises(PageError, match="norm is left out of the script tag's Python"):
        page.run(scripts.runPython, code=(PROGRAMS / "use_left_out.py").read_text())


def test_a_traceback_can_be_printed(page):
    printed = page.run(scripts.runPython, code=(PROGRAMS / "traceback_text.py").read_text())
    assert "AttributeError" in printed


def test_the_runtime_starts_and_all_of_a_rows_files_download_without_python(page, site, publishers, zero_shot):
    site.routes[adapted("/dist/pyodide/pyodide.asm.mjs")] = stall
    page.run(scripts.startRuntimes)
    wait_for(publishers, "/model_quantized.onnx", "/config.json", "/tokenizer.json", "/tokenizer_config.json")
    wait_for(site, *(name for name in pins() if "/x2/" in name))


def test_shards_outside_a_models_folder_are_not_fetched_beforehand(page, site):
    paths = ["../secret.bin", f"{site.url}/secret.bin", "..", "own.bin"]
    site.routes["/a/model.json"] = json.dumps({"weightsManifest": [{"paths": paths}]}).encode()
    page.run(scripts.failureOfSession, url="/a/model.json")
    assert [path for path in site.requests if path.endswith((".bin", "/"))] == ["/a/own.bin"]


@pytest.mark.parametrize("given", ["url", "blob"])
def test_weights_stay_out_of_pythons_heap(page, zero_shot, site, given):
    site.routes["/minilm/"] = zero_shot
    before, after, size = page.run(scripts.heapAroundLoad, given=given)
    assert after == before
    assert size > 20e6


WASM = ["/dist/pyodide/pyodide.asm.wasm", f"{LITERT}/wasm/litert_wasm_internal.wasm"]


@pytest.mark.parametrize("path", WASM, ids=["Python", "engine"])
def test_the_browsers_own_copy_of_a_wasm_serves_only_while_it_is_the_checked_one(page, site, http_cache, path):
    for _ in range(2):
        assert site.url + path in page.open(f"{site.url}/page.html").run(scripts.streamedCompiles)
    assert site.requests.count(path) == 1
    site.routes[path] = DIST / "python.mjs"
    page.run(scripts.refetch, url=path)
    assert site.url + path not in page.open(f"{site.url}/page.html").run(scripts.streamedCompiles)
