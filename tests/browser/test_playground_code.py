"""The playground's snippets: in the page, saved, and on a site that was vendored with names."""

import ast
import re
import subprocess
import sys

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

import tasklib
from tasklib.cli import main
from tests.support import goldens
from tests.support.catalog import on_the_hub
from tools.harness.downloads import BUILD


def rows_in(output):
    return [ast.literal_eval(line) for line in output.splitlines()]


def pythons(visitor):
    targets = visitor.driver.execute_cdp_cmd("Target.getTargets", {})["targetInfos"]
    return [it["targetId"] for it in targets if it["url"].endswith("python-worker.js")]


def test_the_saved_snippets_give_the_pages_answer(visitor, site, publishers, zero_shot, tmp_path):
    labels = ["José's football", "</script>", *(f"tax form {number}" for number in range(12))]
    shown = visitor.open(f"task=topics&text=José scored twice.&classes={','.join(labels)}").names()
    assert shown[0] == "José's football"

    script = visitor.save("#save-python", tmp_path / "example.py")
    mirror = {"HF_ENDPOINT": f"{site.url}/hub", "TASKLIB_CACHE": str(tmp_path), "PYTHONUTF8": "1"}
    site.routes[on_the_hub(tasklib.NLClassification.ZeroShot.ONNX).replace("huggingface.co", "/hub")] = zero_shot
    printed = subprocess.check_output([sys.executable, script], env=mirror, encoding="utf-8")
    names = [row["class_name"] for row in rows_in(printed)]
    assert names[0] == shown[0]
    assert sorted(names) == sorted(labels)

    site.routes["/dist/example.html"] = visitor.save("#save-javascript", tmp_path / "example.html").read_bytes()
    visitor.driver.get(f"{site.url}/dist/example.html")
    visitor.wait_for_text("body", "className")
    assert re.findall(r'"className": "(.*)"', visitor.find("pre").text) == shown
    visitor.driver.get("about:blank")
    publishers.routes[on_the_hub(tasklib.NLClassification.ZeroShot.ONNX)] = 410
    visitor.with_empty_cache().driver.get(f"{site.url}/dist/example.html")
    visitor.wait_for_text("pre", "DownloadError")


def test_each_run_has_a_fresh_python_and_an_edit_is_kept(visitor):
    visitor.open("model=CustomModel")
    visitor.edit_python("import tasklib; tasklib.left = 1; print('<b>', 6 * 7, end='')")
    assert visitor.run_python() == "<b> 42"
    visitor.edit_python("import tasklib\ntasklib.left")
    assert visitor.run_python().startswith("Line 2: AttributeError")
    WebDriverWait(visitor.driver, 10).until(lambda _: len(pythons(visitor)) == 1)

    visitor.edit_python("while True: pass")
    assert visitor.reload().value("#python") == "while True: pass"
    visitor.find("#python").send_keys(Keys.CONTROL, Keys.ENTER)
    visitor.press("Stop")
    assert visitor.find("#output").text == "Stopped."
    visitor.press("Reset")
    assert "tasklib.load(" in visitor.reload().value("#python")


@pytest.mark.slow
def test_a_site_that_was_vendored_with_names_runs_python_on_its_own_models(
    visitor, site, publishers, data, tmp_path, cache
):
    (cache / "tools").symlink_to(BUILD / "cache/tools")
    address, _, _ = on_the_hub(tasklib.ObjectDetection.CocoSsd.TFLite).partition("?")
    publishers.routes[address] = (data / goldens.SSD).read_bytes()
    assert main(["vendor", str(tmp_path), "--playground", "CocoSsd"]) == 0
    site.routes["/a/b c/"], visitor.url = tmp_path, f"{site.url}/a/b c/index.html"
    publishers.requests.clear()
    shown = visitor.open("task=objects").scores()
    assert "cup" in dict(shown)
    visitor.with_empty_cache()
    rows = rows_in(visitor.run_python())
    assert [(row["class_name"], pytest.approx(100 * row["score"], abs=3)) for row in rows] == shown
    assert visitor.find("#output img").get_property("naturalWidth") == 600
    assert publishers.requests == []
