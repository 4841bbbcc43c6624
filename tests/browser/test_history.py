"""Following a link and going back: the page returns from the back/forward cache, with its model."""

import time

import pytest
from selenium.webdriver.support.wait import WebDriverWait

from tests.support import goldens
from tests.support.pages import BLANK
from tests.support.scripts import Scripts

scripts = Scripts(__file__)


pytestmark = pytest.mark.core


@pytest.fixture
def leave_and_return(browser, site):
    site.headers["Cache-Control"] = "no-cache"  # With no-store, a page is never kept.

    def go():
        site.routes["/other.html"] = BLANK
        browser.run(scripts.follow, url=f"http://localhost:{site.port}/other.html")
        WebDriverWait(browser.driver, 30).until(lambda driver: driver.current_url.endswith("/other.html"))
        time.sleep(0.5)  # A browser may take a page into the cache, and then throw it out.
        browser.driver.back()
        assert browser.run(scripts.reasonsForReload) is None

    return go


def test_nothing_starts_anew(leave_and_return, page):
    page.run(scripts.loadAndRemember)
    workers = page.run(scripts.countWorkers)
    for _ in range(2):
        leave_and_return()
        goldens.check_astronaut_face(page.run(scripts.predict))
    assert page.run(scripts.countWorkers) == workers


def test_a_worker_that_is_killed_afterwards_is_still_noticed(leave_and_return, page):
    page.run(scripts.loadAndRemember)
    leave_and_return()
    page.run(scripts.predict)
    assert page.run(scripts.failureOnceKilled).startswith("BackendError: Python's worker died")
