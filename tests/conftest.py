import socket

import pytest

from scripts.downloads import ROOT
from scripts.loopback import AUTHORITY, DATA, PUBLISHERS, serving

DIST = ROOT / "dist"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the tests that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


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
def site_server():
    with serving({"/dist/": DIST, "/data/": DATA, "/tests/": ROOT / "tests"}) as site:
        yield site


def _afresh(site):
    routes = dict(site.routes)
    site.requests.clear()
    yield site
    site.routes = routes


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
    monkeypatch.setattr("urllib.request._opener", None)  # It may hold the certificates that it first saw.
    monkeypatch.setenv("no_proxy", "*")
    with AUTHORITY.cert_pem.tempfile() as certificate:
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
        yield from _afresh(publishers_server)
