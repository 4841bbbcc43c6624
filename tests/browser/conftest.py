import json
from pathlib import Path

import pytest
import pytest_pyodide
from pytest_pyodide.fixture import selenium_common

from tests.support.pages import SCRIPT_TAG
from tests.support.visitor import Visitor
from tools.harness.browsers import chromium, firefox, flags, webkit
from tools.harness.downloads import DIST, ROOT
from tools.harness.loopback import DATA, serving

HERE = Path(__file__).parent
FLAGS = (
    "--autoplay-policy=no-user-gesture-required",
    "--enable-unsafe-webgpu",
    # Most pages are closed within seconds. By default, V8 spends a quarter of the tests' time on optimising their
    # WebAssembly. With this budget it optimises only the functions that run for long, such as a network's kernels.
    "--js-flags=--wasm-tiering-budget=1000000000",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
)


@pytest.fixture(scope="session")
def browser(request, publishers_server):
    others = {"firefox": firefox, "webkit": webkit}
    name = request.config.getoption("--browser")
    with others[name]() if name in others else chromium(publishers_server.port, *FLAGS) as page:
        yield page


@pytest.fixture
def is_webkit(request):
    return request.config.getoption("--browser") == "webkit"


def _leave_the_last_page(browser, site, publishers):
    """It may still be fetching, or writing to the cache. Its requests must not count as this test's."""
    site.routes["/page.html"] = SCRIPT_TAG
    browser.open(f"{site.url}/page.html").run("await tasklib.listCache()")  # This waits for those writes.
    site.requests.clear()
    publishers.requests.clear()


@pytest.fixture(autouse=True)
def _alone(request, publishers_server):
    if "browser" in request.fixturenames and not {"page", "warm", "warm_page"}.intersection(request.fixturenames):
        _leave_the_last_page(*map(request.getfixturevalue, ("browser", "site")), publishers_server)


@pytest.fixture
def page(browser, site, publishers):
    """A fresh page with the script tag, and an empty cache. The servers record requests from here on."""
    _leave_the_last_page(browser, site, publishers)
    browser.run("await tasklib.clearCache()")
    return browser


@pytest.fixture
def http_cache(browser, site, monkeypatch):
    """The site lets Chromium keep its files, as a real one does."""
    monkeypatch.setattr(site, "has_etags", True)
    site.headers["Cache-Control"] = "max-age=3600"
    browser.driver.execute_cdp_cmd("Network.clearBrowserCache", {})
    yield
    browser.open("about:blank").driver.execute_cdp_cmd("Network.clearBrowserCache", {})


def _kept_open(browser, site, context):
    site.routes["/warm.html"] = SCRIPT_TAG
    url = f"{site.url}/warm.html?{context}"
    if browser.driver.current_url != url:
        browser.open(url).run("tasklib.configure({ context })", context=context)
    return browser


@pytest.fixture
def warm(browser, site, publishers):
    """A page that stays open from test to test, so that Python and the runtimes start once."""
    return _kept_open(browser, site, "worker")


@pytest.fixture(scope="module", params=["worker", "page"])
def warm_context(request):
    return request.param


@pytest.fixture
def warm_page(browser, site, publishers, warm_context):
    """The same, with Python in a worker and then in the page."""
    return _kept_open(browser, site, warm_context)


@pytest.fixture
def visitor(browser, site, publishers):
    browser.driver.set_window_size(1280, 1000)
    return Visitor(browser, f"{site.url}/dist/index.html")


@pytest.fixture
def isolated_site():
    with serving({"/dist/": DIST, "/data/": DATA, "/page.html": SCRIPT_TAG}, isolated=True) as site:
        yield site


@pytest.fixture(scope="session")
def web_server_main(publishers_server):
    """Takes the place of pytest-pyodide's own server, which binds every interface."""
    pytest_pyodide.get_global_config().set_flags("chrome", [*flags(publishers_server.port), *FLAGS])
    templates = pytest_pyodide.server.DefaultHandler.default_templates
    with serving({"/": DIST / "pyodide", **templates}) as site:
        yield "127.0.0.1", site.port, None


@pytest.fixture(scope="module", params=["page", "worker"])
def python(request, runtime, web_server_main, site_server):
    """A plain Pyodide with our wheel and tests/contracts, for `run_in_pyodide` functions."""
    with selenium_common(request, runtime, web_server_main, worker=request.param == "worker") as selenium:
        selenium.set_script_timeout(110)
        selenium.load_package("micropip")
        wheel = f"{site_server.url}/dist/{next(DIST.glob('*.whl')).name}"
        contracts = {
            f"tests/contracts/{path.name}": path.read_text() for path in (ROOT / "tests/contracts").glob("*.py")
        }
        selenium.run_js(f"{(HERE / 'install.js').read_text()}\nreturn install(...{json.dumps([wheel, contracts])});")
        yield selenium
