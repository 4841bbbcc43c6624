"""Checks a page in headless Chromium. Run it from the folder that holds dist/ and examples/."""

import os
import subprocess
import sys

from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

options = webdriver.ChromeOptions()
options.add_argument("--headless")
options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")  # Fails a page that needs the network.
if hasattr(os, "geteuid") and os.geteuid() == 0:
    options.add_argument("--no-sandbox")

with subprocess.Popen([sys.executable, "-m", "tasklib", "serve", ".", "--port", "0"], stdout=subprocess.PIPE) as server:
    try:
        address = server.stdout.readline().decode().split()[-1]
        with webdriver.Chrome(options) as browser:
            browser.get(f"{address}examples/script-tag.html")
            print(WebDriverWait(browser, 60).until(lambda _: browser.find_element("css selector", "p").text))
    finally:
        server.terminate()
