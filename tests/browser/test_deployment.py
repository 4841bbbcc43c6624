"""Vendored folders, and the Content-Security-Policy that docs/deployment.md gives."""

import gzip
import hashlib
import json
import re
import shutil

import onnx
import pytest

import tasklib
from tasklib.cli import main
from tests.support import goldens
from tests.support.catalog import on_the_hub
from tests.support.faults import answer
from tests.support.pages import BLANK, FIND_FACE, HELPERS
from tests.support.scripts import Scripts
from tools.harness.downloads import BUILD, DIST, ROOT, first_visit_files
from tools.harness.exports import checkpoint
from tools.harness.loopback import jsdelivr_routes, serving

scripts = Scripts(__file__)

DOCUMENT = (ROOT / "docs/deployment.md").read_text()
POLICY = re.search("Content-Security-Policy: (.*)", DOCUMENT)[1]
HUB_HOSTS = re.search(r"Hugging Face needs\s`(.*?)`", DOCUMENT)[1]


@pytest.fixture
def vendored(browser, site, publishers, tmp_path, cache):
    """Runs the command, and opens a page that takes the folder from deep in the site."""
    (cache / "tools").symlink_to(BUILD / "cache/tools")

    def vendor(*arguments):
        assert main(["vendor", str(tmp_path), *arguments]) == 0
        site.routes["/a/b c/"] = tmp_path
        site.routes["/page.html"] = BLANK + HELPERS + b'<script src="/a/b c/tasklib.js"></script>'
        browser.open(f"{site.url}/page.html").run("await tasklib.clearCache()")
        publishers.requests.clear()
        return browser

    return vendor


def test_a_folder_holds_what_its_entries_need_and_asks_nobody_else(vendored, publishers, zero_shot, data, tmp_path):
    publishers.routes["storage.googleapis.com/mediapipe-assets/deeplabv3.tflite"] = data / goldens.DEEPLAB
    publishers.routes["storage.googleapis.com/tfjs-models/tfjs/mobilenet_v1_0.25_224/"] = (
        data / "tfjs/mobilenet_v1_025_layers"
    )
    page = vendored("BlazeFace", "ZeroShot", "Deeplab.TFLite", "MobileNet.TFJS:alpha=0.25:backend=wasm")
    goldens.check_astronaut_face(page.run(FIND_FACE))
    topic, mask, food = page.run(scripts.useNamedEntries)
    assert [result["classes"][0]["className"] for result in (topic, food)] == ["cooking", "cheeseburger"]
    goldens.check(goldens.first_case(goldens.DEEPLAB), mask)
    assert publishers.requests == []
    names = [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*")]
    assert not [name for name in names if re.search("tasks-vision|webg|selfie|esrgan|micropip|jspi", name)]


@pytest.mark.slow
def test_a_checkpoint_is_vendored_as_its_built_model(vendored, publishers, tmp_path):
    publishers.routes[on_the_hub(tasklib.TextEmbedding.MiniLM.TFLite)] = checkpoint("minilm")
    page = vendored("ZeroShot.TFLite")
    assert page.run(scripts.useMirroredModel, options={"runtime": "TFLite"})["classes"][0]["className"] == "cooking"
    assert publishers.requests == []
    assert max(path.stat().st_size for path in tmp_path.glob("models/**/*")) < 25e6


def test_a_models_external_data_is_vendored_with_it(vendored, publishers, tiny, tmp_path_factory, monkeypatch):
    repository = tmp_path_factory.mktemp("repository")
    (repository / "onnx").mkdir()
    (repository / "config.json").write_text('{"vocab_size": 1}')
    shutil.copy(tiny / "vocab.txt", repository)
    path = repository / "onnx/model_quantized.onnx"
    onnx.save(onnx.load(tiny / "answerer.onnx"), path, save_as_external_data=True, location="weights", size_threshold=0)
    entry, sha256 = tasklib.QuestionAndAnswer.DistilBert.ONNX, hashlib.sha256(path.read_bytes()).hexdigest()
    publishers.routes[on_the_hub(entry)] = repository
    monkeypatch.setitem(vars(entry._variants[0].mirrors[0]), "sha256", sha256)
    result = vendored(entry.name).run(scripts.answerWithDistilBert, sha256=sha256)
    assert result["answers"][0]["text"] == "open cafe shut"
    assert publishers.requests == []


def test_the_thin_form_and_writing_a_folder_again(vendored, publishers, tmp_path):
    publishers.routes |= jsdelivr_routes("pyodide@314.0.8")
    vendored("BlazeFace")
    (tmp_path / "mine.txt").write_text("kept")
    goldens.check_astronaut_face(vendored("--cdn").run(FIND_FACE))
    assert {"pyodide.asm.wasm", "litert_wasm_internal.wasm"} <= {
        path.rpartition("/")[2] for path in publishers.requests
    }
    assert list(tmp_path.rglob("*.wasm")) == []
    assert (tmp_path / "mine.txt").read_text() == "kept"


def test_a_folder_of_someone_elses_is_left_alone(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    assert [main(["vendor", str(tmp_path)]), main(["vendor", str(tmp_path / "new"), "BlazFace.TFLite"])] == [1, 1]
    assert re.search("neither empty nor.*\n.*no runtime or entry", capsys.readouterr().err)
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_dist_carries_its_hashes():
    files = [path for path in DIST.rglob("*") if path.is_file() and path.name != "hashes.json"]
    found = {path.relative_to(DIST).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    assert json.loads((DIST / "hashes.json").read_text()) == {"format": 1, "sha256": found}


def test_the_bytes_before_a_first_result(page, http_cache, site):
    page.open(f"{site.url}/page.html").run(FIND_FACE)
    fetched = [
        DIST / path.removeprefix("/dist/") for path in site.requests if re.match(r"/dist/.*(?<!tflite)(?<!png)$", path)
    ]
    assert sorted(fetched) == sorted(first_visit_files(DIST))  # The benchmark's figure is the sum of these.
    assert sum(len(gzip.compress(path.read_bytes(), 6)) for path in fetched) <= 11_000_000


def under(policy, browser, site):
    site.headers["Content-Security-Policy"] = policy
    site.routes["/strict.html"] = BLANK + b'<script src="/dist/tasklib.js"></script>'
    return browser.open(f"{site.url}/strict.html")


@pytest.mark.parametrize("context", ["worker", "page"])
def test_every_runtime_under_the_policy(browser, isolated_site, tiny, data, context):
    isolated_site.routes["/tiny/"] = tiny
    page = under(POLICY, browser, isolated_site)
    page.run("tasklib.configure({ context })", context=context)
    backends = {
        ".tflite": ["wasm", "webgpu"],
        ".onnx": ["wasm", "webgpu"],
        "/model.json": ["cpu", "wasm", "webgl", "webgpu"],
    }
    assert {page.run(scripts.sum, ending=end, backend=backend) for end in backends for backend in backends[end]} == {12}
    for file in (goldens.SSD, goldens.REVIEWS):
        case = goldens.first_case(file)
        result = page.run(
            scripts.runEveryRuntime,
            more=goldens.load_options_of(case),
            task=goldens.task_of(case),
            file=file,
            input=case["input"].get("text") or f"/data/images/{case['input']['image']}",
        )
        goldens.check(case, result)


@pytest.mark.parametrize("needed", [" 'wasm-unsafe-eval'", "connect-src 'self'"])
def test_the_policy_can_be_no_tighter_and_a_tighter_one_is_no_hang(browser, site, tiny, needed):
    assert needed in POLICY
    page = under(POLICY.replace(needed, ""), browser, site)
    page.run("await tasklib.clearCache()")
    with pytest.raises(Exception, match="(Download|Backend)Error: .*(Content-Security-Policy|Could not reach)"):
        page.run(scripts.sum, ending=".tflite", backend="wasm")


@pytest.fixture
def redirected_model(publishers, tiny):
    """The address of a model on the hub, which sends its weights from another host."""
    at_hub, at_storage = "huggingface.co/owner/name/resolve/main/arithmetic.onnx", "cas-bridge.xethub.hf.co/weights"
    publishers.routes[at_hub] = answer(status=302, Location=f"https://{at_storage}")
    publishers.routes[at_storage] = (tiny / "arithmetic.onnx").read_bytes()
    return f"https://{at_hub}"


def test_the_policy_lets_the_hub_redirect(browser, site, redirected_model):
    page = under(f"{POLICY} {HUB_HOSTS}", browser, site)
    assert page.run(scripts.sumAfresh, url=redirected_model) == 12


def test_the_hubs_own_host_is_not_enough_in_a_policy(browser, site, redirected_model):
    page = under(f"{POLICY} https://huggingface.co", browser, site)
    with pytest.raises(Exception, match="DownloadError: Could not reach"):
        page.run(scripts.sumAfresh, url=redirected_model)


def test_a_mirror_is_used_but_never_named(vendored, publishers, zero_shot, tmp_path, monkeypatch):
    with serving(
        {"/hub/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/": zero_shot}
    ) as mirror:
        monkeypatch.setenv("HF_ENDPOINT", f"{mirror.url}/hub")
        monkeypatch.setenv("TASKLIB_CDN", f"{mirror.url}/npm")
        page = vendored("ZeroShot")
    assert mirror.requests
    assert [path.name for path in tmp_path.glob("*.*js") if f":{mirror.port}" in path.read_text()] == []
    assert page.run(scripts.useMirroredModel)["classes"][0]["className"] == "cooking"
    assert publishers.requests == []
