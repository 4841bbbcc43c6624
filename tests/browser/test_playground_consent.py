"""What the playground asks before it downloads or works for long, and what it says when a download fails."""

import re

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

import tasklib
from tests.support import faults
from tests.support.catalog import on_the_hub
from tests.support.pictures import ASTRONAUT
from tools.harness.exports import checkpoint


def test_nothing_is_downloaded_unasked(visitor, site, publishers):
    visitor.with_empty_cache().open("task=entities")
    assert "BertNER is a download of about 109 MB" in visitor.result()
    assert "about 109 MB" in visitor.run_python()
    visitor.find("nav [aria-current=true]").send_keys(Keys.ARROW_UP * 18)
    assert visitor.find(":focus").text == "Speech recognition"
    assert "about 109 MB" in visitor.result()
    assert publishers.requests == []
    assert [path for path in site.requests if "/npm/" in path or "/pyodide/" in path] == []

    visitor.find(":focus").send_keys(Keys.ARROW_DOWN * 2)
    ActionChains(visitor.driver).send_keys(Keys.ENTER).perform()
    assert visitor.names() == ["face"]

    site.routes["/large.tflite"] = lambda handler: (
        faults.answer(b"x" * 5000, length=300_000_000)(handler),
        faults.stall(handler),
    )
    visitor.select("model", "CustomModel")
    visitor.type("address", "/large.tflite")
    assert "/large.tflite is a download of about 300 MB" in visitor.result()


@pytest.mark.slow
def test_a_checkpoint_that_stands_in_for_an_export_is_asked_for_once(visitor, publishers):
    export, built = map(on_the_hub, (tasklib.ImageEmbedding.DinoV2.ONNX, tasklib.ImageEmbedding.DinoV2.TFLite))
    publishers.routes |= {export: 403, built: checkpoint("dinov2")}
    assert "built from its checkpoint, which is a download" in visitor.with_empty_cache().open("task=teach").result()
    visitor.press("Download 88 MB and run")
    visitor.wait_for_text("#status", "Building the model")
    assert visitor.names()[0] == "person"
    visitor.wait_for("nav [value=teach][data-size='']")
    publishers.requests.clear()
    assert visitor.reload().names()[0] == "person"
    assert [path for path in publishers.requests if path.endswith(".safetensors")] == []


def test_a_large_photo_is_not_enlarged_unasked(visitor, tmp_path):
    Image.open(ASTRONAUT).convert("RGB").resize((4000, 3000)).save(tmp_path / "large.jpg")
    visitor.open("model=CustomModel").upload(tmp_path / "large.jpg")
    visitor.choose("Super-resolution")
    assert "Enlarging it to 8000×6000 can take minutes" in visitor.result()
    visitor.select("scale", "4")
    assert "16000×12000 is more than a browser can hold" in visitor.result()
    assert visitor.texts("#problem button") == ["Enlarge only its middle"]
    visitor.select("scale", "2")
    visitor.result()
    visitor.press("Enlarge all of it")
    visitor.wait_for_text("#status", "tiles")
    visitor.find("#stop").click()
    assert "Stopped." in visitor.result()
    visitor.upload(tmp_path / "large.jpg")
    visitor.result()
    visitor.press("Enlarge only its middle")
    visitor.wait_for_text("#stage", "800×800")
    assert visitor.find(".layers canvas").size["width"] > visitor.find(".frame").size["width"]


def test_a_download_that_fails_or_hangs(visitor, site):
    failure = visitor.with_empty_cache().open("task=sentiment&model=MovieReview").result()
    assert re.search(r"(?s)MovieReview could not be downloaded.*Try DistilBert, 67 MB", failure)
    assert "`" not in failure

    site.routes["/slow.tflite"] = faults.stall
    assert "would send requests to: /slow.tflite" in visitor.follow("model=CustomModel&address=/slow.tflite").result()
    assert "would send requests to: /slow.tflite" in visitor.reload().result()
    assert "/slow.tflite" not in site.requests
    visitor.press("Go on")
    visitor.wait_for_text("#problem", "Still waiting for your model")
    visitor.find("#stop").click()
    assert visitor.run_python().startswith("Stopped.")

    visitor.driver.get("about:blank")
    site.routes["/dist/pyodide/pyodide.asm.wasm"] = 404
    assert "Python could not be downloaded" in visitor.with_empty_cache().open().result()
