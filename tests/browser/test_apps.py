"""The apps in examples/, and one in Vite. Each is built from the npm tarball, outside the checkout."""

import hashlib
import json
import re
import shutil
import socket
import subprocess
import tarfile

import pytest

from tests.support import goldens, sounds
from tests.support.commands import run, server
from tests.support.faults import answer, hang_up
from tests.support.pages import BLANK, SCRIPT_TAG, WAIT
from tests.support.pictures import ASTRONAUT
from tests.support.programs import PROGRAMS
from tests.support.scripts import Scripts
from tools.harness.browsers import chromium
from tools.harness.downloads import BUILD, ROOT
from tools.harness.loopback import jsdelivr_routes, serving
from tools.package import write_npm_tarball

scripts = Scripts(__file__)

pytestmark = pytest.mark.heavy

EXAMPLES = ROOT / "examples"


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TASKLIB_CACHE", str(BUILD / "cache"))
        write_npm_tarball(folder := tmp_path_factory.mktemp("tarball"))
    return next(folder.iterdir())


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, tarball):
    """One install of what all the apps depend on. Each gets a folder inside it."""
    needs = {"vite": "8.4.6", "typescript": "7.1.2"}
    for path in EXAMPLES.glob("*/package.json"):
        package = json.loads(path.read_text())
        needs |= package["dependencies"] | package.get("devDependencies", {})
    folder = tmp_path_factory.mktemp("workspace")
    package = {"type": "module", "dependencies": needs | {"tasklib": f"file:{tarball}"}}
    (folder / "package.json").write_text(json.dumps(package))
    run("npm", "install", "--no-audit", "--no-fund", "--prefer-offline", "--ignore-scripts", cwd=folder)
    yield folder
    shutil.rmtree(folder)  # With its builds, it is over a gigabyte.


@pytest.fixture
def example(workspace, request):
    """Copies an example. Its `entry` then also exposes the library, for `check_library`."""

    def copy(name, entry=None):
        folder = shutil.copytree(EXAMPLES / name, workspace / re.sub(r"\W", "_", request.node.name))
        if entry:
            path = folder / entry
            path.write_text(path.read_text() + (PROGRAMS / "expose_library.js").read_text())
        return folder

    return copy


def build(folder, *flags):
    assert_no_warning(run("npm", "run", "build", "--", *flags, cwd=folder, stderr=subprocess.STDOUT))


def assert_no_warning(printed):
    assert re.findall(r".*(?:warning|critical|error|⚠).*", printed, re.IGNORECASE) == []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


def find_faces(browser, url):
    browser.open(url).run(WAIT, text="Choose a photo.")
    browser.driver.find_element("css selector", "input").send_keys(str(ASTRONAUT))
    browser.run(WAIT, text="Faces: ")
    assert browser.driver.find_element("css selector", "p").text == "Faces: 1"


def check_example(browser, url):
    """It works, and writes no warning to the console."""
    browser.open("about:blank").driver.get_log("browser")
    find_faces(browser, url)
    assert [entry["message"] for entry in browser.driver.get_log("browser") if entry["level"] != "INFO"] == []


def check_library(page, site):
    """These two have the page itself import a script."""
    goldens.check_astronaut_face(page.run(scripts.findInPage, url=f"{site.url}/dist/samples/astronaut.png"))
    yamnet, clip = f"{site.url}/data/{sounds.YAMNET}", f"{site.url}/data/audio/dog_bark.wav"
    sounds.check_yamnet(page.run(scripts.streamSound, yamnet=yamnet, clip=clip), "dog_bark.wav")


def test_the_package_fits_on_jsdelivr(tarball):
    with tarfile.open(tarball) as archive:
        assert sum(member.size for member in archive) < 150e6


def test_one_script_tag_from_jsdelivr(browser, site, publishers, workspace, tiny):
    """ONNX's WebGPU engine is not in the package, and comes from its own."""
    publishers.routes["cdn.jsdelivr.net/npm/tasklib/"] = workspace / "node_modules/tasklib"
    site.routes["/page.html"] = SCRIPT_TAG.replace(b"/dist/", b"https://cdn.jsdelivr.net/npm/tasklib/")
    browser.open(f"{site.url}/page.html").run("await tasklib.clearCache()")
    assert browser.run(scripts.sumOnGpu) == 12
    [elsewhere] = [path for path in publishers.requests if "/npm/tasklib/" not in path]
    assert re.fullmatch(r"cdn.jsdelivr.net/npm/onnxruntime-web@.*asyncify.wasm", elsewhere)


@pytest.mark.parametrize(
    ("mode", "flags", "base"),
    [("build", [], "/shop"), ("build", ["--turbopack"], ""), ("dev", [], ""), ("dev", ["--turbopack"], "/shop")],
    ids=["build with webpack", "build with Turbopack", "dev with webpack", "dev with Turbopack"],
)
def test_next_js(browser, site, data, example, mode, flags, base):
    folder = example("nextjs", "app/page.js")
    if base:
        (folder / "next.config.js").write_text(f"export default {json.dumps({'basePath': base})};")
    if mode == "build":
        (folder / ".next/cache").mkdir(parents=True)  # Where CI is set, Next.js warns any app that lacks this.
        build(folder, *flags)
    command = ["start", "--"] if mode == "build" else ["dev", "--", *flags]
    with server("npm", "run", *command, "--hostname", "127.0.0.1", "--port", free_port(), cwd=folder) as running:
        check_example(browser, running.url + base)
        check_library(browser, site)
    assert_no_warning("".join(running.log))


@pytest.mark.parametrize(("name", "entry", "out"), [("webpack", "src/index.js", "dist"), ("esbuild", "main.js", "www")])
def test_a_build(browser, site, data, example, name, entry, out):
    build(folder := example(name, entry))
    with serving({"/deep/app/": folder / out}) as app:
        check_example(browser, f"{app.url}/deep/app/index.html")
        check_library(browser, site)


@pytest.mark.parametrize(("name", "entry"), [("webpack", "src/index.js"), ("esbuild", "main.js")])
def test_a_development_server(browser, site, data, example, name, entry):
    port = free_port()
    with server("npm", "run", "dev", "--", "--port", port, cwd=example(name, entry), PORT=port) as running:
        check_example(browser, running.url)
        check_library(browser, site)
        browser.open("about:blank")
    assert_no_warning("".join(running.log))


@pytest.mark.parametrize("format_", ["iife", "esm"])
def test_esbuild_without_the_plugin_asks_for_it(browser, workspace, format_):
    entry = shutil.copy(PROGRAMS / "expose_library.js", workspace)
    bundle = run("npx", "esbuild", entry, "--bundle", f"--format={format_}", cwd=workspace)
    with serving(
        {"/page.html": BLANK + b'<script type="module" src="app.js"></script>', "/app.js": bundle.encode()}
    ) as app:
        message = browser.open(f"{app.url}/page.html").run(scripts.failureOfLoad)
    assert re.match('DownloadError: .*add the plugin "tasklib/esbuild"', message)


def test_an_extension(example):
    build(folder := example("extension"))
    unpacked = folder / "unpacked"
    add_background_worker(folder)
    # Chromium names an unpacked extension by its path's hash, in the letters a to p.
    digest = hashlib.sha256(str(unpacked.resolve()).encode()).hexdigest()[:32]
    name = digest.translate(str.maketrans("0123456789abcdef", "abcdefghijklmnop"))
    with chromium(None, f"--load-extension={unpacked}") as page:
        check_example(page, f"chrome-extension://{name}/popup.html")
        reply = page.run(scripts.askBackground)
    assert re.match("BackendError: .*use an offscreen document", reply["failure"])
    goldens.check_astronaut_face(reply["found"])


def add_background_worker(folder):
    """And the offscreen document that it opens."""
    for name in ("background", "offscreen"):
        shutil.copy(PROGRAMS / f"extension_{name}.js", folder / f"{name}.js")
    script = folder / "build.js"
    script.write_text(script.read_text().replace('"popup.js"', '"background.js", "offscreen.js"'))
    build(folder)
    shutil.copy(ASTRONAUT, folder / "unpacked")
    (folder / "unpacked/offscreen.html").write_bytes(BLANK + b'<script src="js/offscreen.js"></script>')
    manifest = folder / "unpacked/manifest.json"
    more = {"background": {"service_worker": "js/background.js"}, "permissions": ["offscreen"]}
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | more))


def test_offline_with_a_service_worker(browser, workspace):
    page = answer((EXAMPLES / "offline/index.html").read_bytes(), Content_Type="text/html")
    routes = {"/": page, "/service-worker.js": EXAMPLES / "offline/service-worker.js"}
    with serving(routes | {"/ml/": workspace / "node_modules/tasklib"}) as app:
        browser.open(app.url).run(WAIT, text="works offline")
        app.routes = {"/": hang_up}
        try:
            find_faces(browser, app.url)
        finally:
            browser.run(scripts.dropServiceWorkers)


@pytest.fixture(scope="module")
def vite_app(workspace):
    """It has no configuration."""
    folder = workspace / "vite"
    (folder / "public").mkdir(parents=True)
    shutil.copy(PROGRAMS / "vite_app.ts", folder / "main.ts")
    (folder / "index.html").write_bytes(BLANK + b'<script type="module" src="./main.ts"></script>')
    shutil.copy(ASTRONAUT, folder / "public")
    return folder


def check_app(page):
    page.run(WAIT, text="}")
    shown = page.run("return JSON.parse(document.body.textContent)")
    assert shown.get("width") == 16, shown
    goldens.check_astronaut_face(shown["result"])


def test_a_vite_app_in_typescript_once_built(browser, site, vite_app):
    run("npx", "tsc", "--noEmit", "--strict", "--target", "es2022", "--module", "preserve", "main.ts", cwd=vite_app)
    run("npx", "vite", "build", "--base", "/app/", cwd=vite_app)
    site.routes["/app/"] = vite_app / "dist"
    check_app(browser.open(f"{site.url}/app/index.html"))
    assert [path for path in site.requests if not path.startswith("/app/")] == []


@pytest.mark.parametrize(
    ("imports", "most_megabytes", "from_cdn"),
    [
        (['{ load } from "tasklib/tflite"'], 46, set()),
        (['{ load } from "tasklib/tfjs"', '"tasklib/tflite"'], 55, set()),
        (['{ load } from "tasklib/cdn"'], 10, {"pyodide", "@litertjs", "@mediapipe"}),
    ],
)
def test_an_app_brings_only_the_runtimes_that_it_imports(
    browser, site, publishers, vite_app, tmp_path, imports, most_megabytes, from_cdn
):
    lines = [f"import {names};" for names in imports]
    predict = "await (await load('object-detection', 'BlazeFace')).predict('astronaut.png')"
    (tmp_path / "main.ts").write_text("\n".join([*lines, f"document.body.textContent = JSON.stringify({predict});"]))
    (tmp_path / "node_modules").symlink_to(vite_app.parent / "node_modules")
    (tmp_path / "public").symlink_to(vite_app / "public")
    shutil.copy(vite_app / "index.html", tmp_path)
    run("npx", "tsc", "--noEmit", "--strict", "--target", "es2022", "--module", "preserve", "main.ts", cwd=tmp_path)
    run("npx", "vite", "build", "--base", "/app/", cwd=tmp_path)
    assert sum(path.stat().st_size for path in (tmp_path / "dist/assets").iterdir()) < most_megabytes * 1e6

    site.routes |= {"/app/": tmp_path / "dist", "/page.html": SCRIPT_TAG}
    publishers.routes |= jsdelivr_routes("pyodide@314.0.8")
    browser.open(f"{site.url}/page.html").run("await tasklib.clearCache()")
    browser.open(f"{site.url}/app/index.html").run(WAIT, text="}")
    goldens.check_astronaut_face(browser.run("return JSON.parse(document.body.textContent)"))
    assert {re.match(r".*?/npm/(@?\w+)", path)[1] for path in publishers.requests} == from_cdn


@pytest.mark.parametrize("context", ["worker", "page"])
def test_a_vite_app_in_development(browser, vite_app, context):
    with server("npx", "vite", "--host", "127.0.0.1", "--port", "0", cwd=vite_app) as running:
        check_app(browser.open(f"{running.url}/?{context}"))
