"""tasklib as people get it: from a wheel, an sdist and git, and in someone else's Pyodide."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from urllib.parse import urlencode

import pytest

from tests.support import goldens
from tests.support.commands import run
from tests.support.pages import BLANK, WAIT
from tests.support.pictures import ASTRONAUT
from tests.support.programs import PROGRAMS
from tests.support.scripts import Scripts
from tools.harness.downloads import BUILD, DIST, ROOT, npm_package
from tools.package import write_python_packages

scripts = Scripts(__file__)

pytestmark = pytest.mark.heavy

EXAMPLE = (PROGRAMS / "notebook_cell.py").read_text()
NO_CDN = (PROGRAMS / "no_cdn.py").read_text()
TYPED_USE = (PROGRAMS / "typed_use.py").read_text()


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    write_python_packages(folder := tmp_path_factory.mktemp("packages"))
    return folder


@pytest.fixture(scope="module")
def wheel(packages):
    return next(packages.glob("*.whl"))


@pytest.mark.parametrize("origin", ["wheel", "sdist", "git", "dist"])
def test_the_commands_in_a_new_environment_that_reaches_no_cdn(browser, packages, wheel, tmp_path, cache, origin):
    sources = {
        "wheel": wheel.as_uri(),
        "sdist": next(packages.glob("*.tar.gz")).as_uri(),
        "git": f"git+file://localhost{ROOT}",
        "dist": next(DIST.glob("*.whl")).as_uri(),
    }
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    name, *_ = wheel.name.split("-")
    run(tmp_path / "venv/bin/pip", "install", "--no-compile", f"{name}[tflite] @ {sources[origin]}")
    (tmp_path / "sitecustomize.py").write_text(NO_CDN)
    tasklib, there = tmp_path / "venv/bin/tasklib", {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}

    goldens.check_astronaut_face(
        json.loads(run(tasklib, "run", "object-detection", ASTRONAUT, "--model", "BlazeFace", "--json", **there))
    )
    for shelf in ("npm", "wheels", "compiled"):  # From here on, spare the downloads that the build has made.
        shutil.copytree(
            BUILD / "cache/tools" / shelf,
            cache / "tools" / shelf,
            copy_function=os.symlink,
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns("face_detection@*", "tmp*"),
        )
    run(tasklib, "vendor", "out", "BlazeFace", **there)
    assert (tmp_path / "out/tasklib.js").exists()
    if origin == "wheel":
        with subprocess.Popen([tasklib, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True, **there) as server:
            try:
                address = next(line for line in server.stdout if line.startswith("Open ")).split()[1]
                browser.open(address).run(WAIT, text="predicted in")
                assert browser.run("return crossOriginIsolated")
            finally:
                server.terminate()


def test_an_editor_knows_the_python_types(tmp_path):
    (path := tmp_path / "use.py").write_text(TYPED_USE)
    # With --strict, an error that is expected and does not come is itself an error.
    assert "ClassificationResult" in run(sys.executable, "-m", "mypy", "--strict", path, cwd=ROOT)


@pytest.fixture(scope="module")
def plain_pyodide(tmp_path_factory):
    """Pyodide's npm package, with wheels from pip in place of those that its own distribution has."""
    folder = tmp_path_factory.mktemp("pyodide")
    shutil.copytree(npm_package("pyodide@314.0.8"), folder, dirs_exist_ok=True)
    wheels = ["numpy==2.6.0", "micropip==0.11.1", "flatbuffers", "ipython==9.0.2", "comm", "packaging"]
    target = ["--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32", "--only-binary=:all:"]
    run(sys.executable, "-m", "pip", "download", *target, "--dest", folder, *wheels)
    lock = json.loads((folder / "pyodide-lock.json").read_text()) | {"packages": {}}
    for path in folder.glob("*.whl"):
        name, version, *_ = path.name.lower().split("-")
        row = {
            "name": name.replace("_", "-"),
            "version": version,
            "file_name": path.name,
            "imports": [name],
            "depends": [],
        }
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        lock["packages"][row["name"]] = row | {"sha256": digest, "install_dir": "site", "package_type": "package"}
    lock["packages"]["ipython"]["depends"] = sorted(set(lock["packages"]) - {"ipython", "numpy", "flatbuffers"})
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))
    return folder


@pytest.fixture
def foreign_site(site, publishers, plain_pyodide, wheel):
    """It has nothing of dist/ but the photo."""
    site.routes = {"/pyodide/": plain_pyodide, f"/{wheel.name}": wheel, "/dist/samples/astronaut.png": ASTRONAUT}
    return site


def test_pyscript(browser, foreign_site, wheel):
    foreign_site.routes["/pyscript/"] = npm_package("@pyscript/core@0.7.31") / "dist"
    config = json.dumps({"interpreter": "/pyodide/pyodide.mjs", "packages": [f"{foreign_site.url}/{wheel.name}"]})
    code = f"from pyscript import display as print\n{EXAMPLE}"
    page = f"""<script type="module" src="/pyscript/core.js"></script><script type="py" config='{config}'>{code}</script>"""
    foreign_site.routes["/page.html"] = BLANK + page.encode()
    browser.open(f"{foreign_site.url}/page.html").run(WAIT, text="face, ")  # The result shows itself.


def test_jupyterlite(browser, foreign_site, wheel, tmp_path):
    (samples := tmp_path / "files/dist/samples").mkdir(parents=True)
    shutil.copy(ASTRONAUT, samples)
    # It would leave out a folder that is called dist.
    (tmp_path / "jupyter_lite_config.json").write_text('{"LiteBuildConfig": {"ignore_contents": []}}')
    kernel = {"pyodideUrl": "/pyodide/pyodide.mjs", "disablePyPIFallback": True}
    settings = {"litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel}}
    (tmp_path / "jupyter-lite.json").write_text(
        json.dumps({"jupyter-lite-schema-version": 0, "jupyter-config-data": settings})
    )
    run(
        BUILD / "venv-jupyterlite/bin/jupyter-lite",
        "build",
        "--contents",
        "files",
        "--apps",
        "repl",
        "--no-sourcemaps",
        cwd=tmp_path,
    )
    foreign_site.routes["/lite/"] = tmp_path / "_output"
    install = f"import micropip; await micropip.install('{foreign_site.url}/{wheel.name}')"
    cells = [install, EXAMPLE, "result", "await tasklib.draw(result, 'dist/samples/astronaut.png')"]
    browser.open(
        f"{foreign_site.url}/lite/repl/index.html?{urlencode({'kernel': 'python', 'code': cells}, doseq=True)}"
    )
    shown = browser.run(scripts.openNotebook)
    assert "class_name='face'" in shown[0]
    assert shown[1].startswith("face, "), shown[0]
