"""Someone who uses the playground."""

from selenium.webdriver import Keys

from tests.support.scripts import Scripts

scripts = Scripts(__file__)


class Visitor:
    def __init__(self, browser, url):
        self.driver, self.run, self.url = browser.driver, browser.run, url

    def open(self, link=""):
        self.driver.get("about:blank")
        self.driver.get(f"{self.url}#{link}")
        self.wait_for_text("#status")
        return self

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def choose(self, title):
        self.driver.find_element("xpath", f"//label[.='{title}']").click()

    def press(self, label):
        self.driver.find_element("xpath", f"//button[.='{label}' and not(ancestor::*[@hidden])]").click()

    def type(self, name, text):
        field = self.find(f"[name={name}]")
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(text, Keys.TAB)

    def give(self, *files):
        self.run(scripts.unfold, selector="#own")
        self.find("[name=files]").send_keys("\n".join(map(str, files)))

    def wait_for(self, selector):
        self.run(scripts.waitFor, selector=selector)

    def wait_for_text(self, selector, text=""):
        self.run(scripts.waitForText, selector=selector, text=text)

    def result(self):
        self.wait_for("#stage[aria-busy=false]")
        return self.run(scripts.textOf, selector="[aria-label=Result]")

    def run_python(self):
        self.find("#run-python").click()
        self.wait_for("#output[aria-busy=false]")
        return self.find("#output").text

    def is_on_screen(self, selector):
        return self.run(scripts.isOnScreen, selector=selector)
