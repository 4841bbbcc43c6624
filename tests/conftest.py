import socket
import subprocess
import threading

import pytest

import tasklib
from tests.support.catalog import address_of
from tools.harness.downloads import DIST, ROOT
from tools.harness.exports import EXPORTS, minilm, whisper
from tools.harness.loopback import AUTHORITY, DATA, PUBLISHERS, serving

NOT_QUICK = {"browser", "python", "own_browser", "data", "kserve", "zero_shot", "speech", "conformance"}
"""The fixtures that start a browser or a server, or that read real models."""


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the tests that would be skipped")
    parser.addoption("--quick", action="store_true", help="only the tests that need no browser and no real model")
    parser.addoption("--heavy", action="store_true", help="also convert checkpoints, and build packages and apps")
    parser.addoption("--browser", choices=["chromium", "firefox", "webkit"], help="use the last two with -m core")


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        if item.get_closest_marker("heavy"):
            return config.getoption("--heavy")
        is_slow = (
            item.get_closest_marker("slow") or NOT_QUICK & set(item.fixturenames) or item.path.parent.name == "browser"
        )
        return not (is_slow and config.getoption("--quick"))

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Each test has an empty one."""
    monkeypatch.setenv("TASKLIB_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
    return folder


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the real models and photos in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def publishers_server():
    with serving({"cdn.jsdelivr.net/npm/": DIST / "npm"}, as_publishers=True) as site:
        yield site


@pytest.fixture(scope="session")
def site_server(tmp_path_factory):
    made_later = {f"/{name}/": tmp_path_factory.mktemp(name) for name in ("tiny", "conformance")}
    with serving({"/dist/": DIST, "/data/": DATA, "/exports/": EXPORTS, **made_later}) as site:
        yield site


def _afresh(site):
    routes, headers = dict(site.routes), dict(site.headers)
    site.requests.clear()
    yield site
    site.routes, site.headers = routes, headers


@pytest.fixture
def site(site_server):
    yield from _afresh(site_server)


@pytest.fixture
def publishers(publishers_server, monkeypatch):
    """jsDelivr and the models' hosts, played by a loopback server for CPython and Chromium alike."""
    connect = socket.create_connection

    def to_loopback(address, *arguments, **keywords):
        address = ("127.0.0.1", publishers_server.port) if address[0] in PUBLISHERS else address
        return connect(address, *arguments, **keywords)

    monkeypatch.setattr(socket, "create_connection", to_loopback)
    monkeypatch.setenv("no_proxy", "*")
    with AUTHORITY.cert_pem.tempfile() as certificate:
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
        yield from _afresh(publishers_server)


@pytest.fixture(scope="session")
def zero_shot(publishers_server):
    """The real files of that entry, which the stand-in for the hub then has too."""
    address = address_of(tasklib.NLClassification.ZeroShot.ONNX)
    publishers_server.routes[address.removeprefix("https://")] = minilm()
    return minilm()


@pytest.fixture(scope="session")
def speech(publishers_server):
    """The real files of the Whisper entry, which the stand-in for the hub then has too."""
    address = address_of(tasklib.SpeechRecognition.Whisper.ONNX)
    publishers_server.routes[address.removeprefix("https://")] = whisper()
    return whisper()


@pytest.fixture(scope="session")
def tiny(site_server):
    """A folder of the tiny models, which is also served under /tiny/."""
    from tests.support import stand_ins, tiny_models

    folder = site_server.routes["/tiny/"]
    for name, content in (tiny_models.contract_files() | stand_ins.in_each_format()).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="session")
def kserve(tiny, pytestconfig):
    """The address under which a KServe server has the tiny ONNX models, and the real ones."""
    if pytestconfig.getoption("--quick"):  # Some tests ask for it only for one of their parameters.
        pytest.skip("the quick tier starts no server")
    for path in DATA.glob("onnx/*/*.onnx"):
        (tiny / f"{path.parent.name}.onnx").symlink_to(path)
    command = [ROOT / "build/venv-kserve/bin/python", ROOT / "tests/support/kserve_server.py", tiny]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        port = next(line for line in server.stdout if line.startswith("port ")).split()[1]
        threading.Thread(target=server.stdout.read, daemon=True).start()
        yield f"http://127.0.0.1:{port}/v2/models"
        server.kill()


@pytest.fixture(scope="session")
def conformance(site_server):
    """A folder of the cases that the onnx package provides, which is also served under /conformance/."""
    from tests.support import tiny_models

    folder = site_server.routes["/conformance/"]
    tiny_models.write_conformance_cases(folder)
    return folder


@pytest.fixture
def hosts(site, tiny):
    """The address of the stand-ins for S3, the hub and other hosts."""
    from tests.support.hosts import hosted

    with hosted(site, tiny) as url:
        yield url
