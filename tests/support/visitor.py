"""Someone who uses the playground."""

from contextlib import contextmanager
from urllib.parse import urljoin

from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.scripts import Scripts

scripts = Scripts(__file__)


class Visitor:
    """They have made nothing in the playground yet, but their browser may have models in its cache."""

    def __init__(self, browser, url):
        self.driver, self.run, self.url = browser.driver, browser.run, url
        self.driver.get("about:blank")
        self._clear("indexeddb")

    def _clear(self, storage):
        origin = urljoin(self.url, "/").rstrip("/")
        self.driver.execute_cdp_cmd("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": storage})

    def with_empty_cache(self):
        self._clear("cache_storage")
        return self

    def open(self, link=""):
        self.driver.get("about:blank")
        self.driver.get(f"{self.url}#{link}")
        self.wait_for_text("#status")
        return self

    def follow(self, link):
        """Goes to a link in the open page, whose Python goes on running."""
        self.run(scripts.follow, link=link)
        return self

    def reload(self):
        self.driver.refresh()
        self.wait_for_text("#status")
        return self

    @contextmanager
    def screen(self, width, height, scheme="light"):
        emulate = self.driver.execute_cdp_cmd
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        emulate("Emulation.setDeviceMetricsOverride", metrics)
        emulate("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        try:
            yield
        finally:
            emulate("Emulation.clearDeviceMetricsOverride", {})
            emulate("Emulation.setEmulatedMedia", {"features": []})

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def value(self, selector):
        return self.find(selector).get_property("value")

    def texts(self, selector):
        return self.run(scripts.textsOf, selector=selector)

    def choose(self, title):
        self.driver.find_element("xpath", f"//nav//button[.='{title}']").click()

    def press(self, label):
        self.driver.find_element("xpath", f"//button[.='{label}' and not(ancestor-or-self::*[@hidden])]").click()

    def _control(self, name):
        self.run(scripts.unfoldAround, selector=f"[name={name}]")
        return self.find(f"[name={name}]")

    def type(self, name, text):
        field = self._control(name)
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(text, Keys.TAB)

    def select(self, name, value):
        Select(self._control(name)).select_by_value(value)

    def give(self, *files):
        self.find("[name=files]").send_keys("\n".join(map(str, files)))
        self.run(scripts.settle)

    def upload(self, *files):
        self.find("#upload").send_keys("\n".join(map(str, files)))

    def drop(self, *paths):
        """Files or folders, as if from the desktop."""
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            self.driver.execute_cdp_cmd("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 200, "data": data})
        self.run(scripts.settle)

    def save(self, selector, path):
        """Presses a button that downloads a file of that name."""
        behavior = {"behavior": "allow", "downloadPath": str(path.parent)}
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", behavior)
        self.find(selector).click()
        WebDriverWait(self.driver, 30, 0.05).until(lambda _: path.exists())
        return path

    def wait_for(self, selector):
        self.run(scripts.waitFor, selector=selector)

    def wait_for_text(self, selector, text=""):
        self.run(scripts.waitForText, selector=selector, text=text)

    def result(self):
        """All that the card says, once it is at rest."""
        self.wait_for("#stage[aria-busy=false]")
        return self.run(scripts.textOf, selector="[aria-label=Result]")

    def scores(self):
        """The name and the percentage of each bar."""
        shown = self.result()
        assert "predicted in" in shown, shown
        rows = [row.rpartition("\n") for row in self.texts(".scores li")]
        return [(name, float(score.removesuffix("%"))) for name, _, score in rows]

    def names(self):
        return [name for name, _ in self.scores()]

    def notice(self):
        self.wait_for_text("#toast:not([hidden]) #notice")
        return self.find("#notice").text

    def edit_python(self, code):
        self.find("#python").send_keys(Keys.CONTROL, "a")
        self.find("#python").send_keys(code)

    def run_python(self):
        self.find("#run-python").click()
        self.wait_for("#output[aria-busy=false]")
        return self.find("#output").text

    def is_on_screen(self, selector):
        return self.run(scripts.isOnScreen, selector=selector)
