"""Someone who uses the playground."""

from selenium.webdriver import Keys


class Visitor:
    def __init__(self, browser, url):
        self.driver, self.run, self.url = browser.driver, browser.run, url

    def open(self, link=""):
        self.driver.get("about:blank")
        self.driver.get(f"{self.url}#{link}")
        self.until("document.querySelector('#status').value")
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
        self.run("document.querySelector('#own').open = true")
        self.find("[name=files]").send_keys("\n".join(map(str, files)))

    def until(self, condition):
        self.run(f"while (!({condition})) await new Promise((resolve) => setTimeout(resolve, 30))")

    def result(self):
        self.until("document.querySelector('#stage[aria-busy=false]')")
        return self.run("return document.querySelector('[aria-label=Result]').innerText")

    def run_python(self):
        self.find("#run-python").click()
        self.until("document.querySelector('#output[aria-busy=false]')")
        return self.find("#output").text

    def is_on_screen(self, selector):
        box = f"const box = document.querySelector({selector!r}).getBoundingClientRect();"
        return self.run(f"{box} return box.right <= innerWidth && box.top >= 0 && box.bottom <= innerHeight + 1")
