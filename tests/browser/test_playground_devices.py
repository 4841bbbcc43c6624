"""The playground's camera and microphone, and what is made with them: examples and dictation."""

import re
import threading

import numpy as np
import pytest
from PIL import Image, ImageColor
from selenium.webdriver import ActionChains

import tasklib
from tests.support import faults, sounds, tiny_models
from tests.support.catalog import on_the_hub
from tests.support.scripts import Scripts

scripts = Scripts(__file__)

BOX_COLORS = [ImageColor.getrgb(it) for it in ("#00b37e", "#e5484d", "#3e7bfa", "#f59e0b", "#a855f7", "#06b6d4")]
KENNEDY = "And so, my fellow Americans: ask not what your country can do for you; ask what you can do for your country."
MEAN_COLOR = "mean (float[1,3,32,32] x) => (float[1,3] y) { y = ReduceMean<axes=[2,3], keepdims=0>(x) }"


def test_a_slow_a_refused_an_unplugged_and_a_silent_camera(visitor):
    visitor.open().result()
    visitor.run(scripts.fakeCamera)
    visitor.press("Webcam")
    visitor.choose("Segmentation")
    visitor.press("Webcam")
    visitor.run(scripts.answer, request=0, how="grant")
    assert "person" in visitor.result()
    assert visitor.run(scripts.camerasOn) == [False]

    visitor.press("Webcam")
    visitor.run(scripts.answer, request=1, how="refuse")
    assert "The webcam cannot be used (Permission denied)" in visitor.result()
    visitor.press("Try again")
    visitor.run(scripts.answer, request=2, how="grant")
    visitor.wait_for("canvas[width='640']")
    visitor.run(scripts.unplugCamera)
    visitor.wait_for_text("#problem", "The webcam has stopped")

    visitor.run(scripts.fakeCameraWithNoFrames)
    visitor.press("Try again")
    visitor.wait_for_text("#problem", "The webcam sends no picture")


def test_a_result_is_on_its_own_frame(visitor):
    """Where the picture starts, after the blue, says where its face must be."""
    visitor.open().run(scripts.fakeCamera)
    visitor.press("Webcam")
    visitor.run(scripts.answer, request=0, how="grant")
    visitor.wait_for("canvas[width='640']")
    rows = visitor.run(scripts.watchBoxes)
    for row in np.reshape(rows, (12, 640, 4))[..., :3]:
        is_blue = (row == (0, 0, 255)).all(axis=1)
        is_box = (row[:, None] == BOX_COLORS).all(axis=2).any(axis=1)
        assert np.argmax(is_box) - np.argmin(is_blue) == pytest.approx(178, abs=20)


def test_a_classifier_keeps_its_examples(visitor, site, tmp_path):
    def examples(count):
        visitor.wait_for(f"#examples li:nth-child({count})")
        return visitor.texts("#examples span")

    site.routes["/mean.onnx"] = tiny_models.from_text(MEAN_COLOR)
    for name in ("lime", "green"):
        Image.new("RGB", (40, 40), name).save(tmp_path / f"{name}.png")
    (tmp_path / "broken.png").write_text("no picture")
    visitor.open("task=teach&model=CustomModel&address=/mean.onnx&mean=127.5&std=127.5").press("Go on")
    assert sorted(visitor.names()) == ["animal", "drink", "person"]
    visitor.find("[aria-label='Remove drink']").click()

    visitor.drop(*(tmp_path / f"{name}.png" for name in ("lime", "broken", "green")))
    visitor.type("label", "plant")
    visitor.press("Add these 3 pictures")
    assert examples(4) == ["person", "animal", "plant", "plant"]
    assert "broken.png is not a picture" in visitor.notice()
    assert visitor.names()[0] == "plant"

    visitor.run(scripts.fakeCamera)
    visitor.type("label", "me")
    visitor.press("Webcam")
    visitor.press("Add this picture")
    assert "the webcam has shown nothing yet" in visitor.notice()
    visitor.run(scripts.answer, request=0, how="grant")
    visitor.wait_for("canvas[width='640']")
    clicks = ActionChains(visitor.driver).move_to_element(visitor.find("#add"))
    for _ in range(10):
        clicks.click().pause(0.05)
    clicks.perform()
    taught = ["person", "animal", "plant", "plant", *["me"] * 10]
    assert examples(14) == taught
    assert not visitor.find("#toast").is_displayed()
    assert visitor.run(scripts.lastExampleShape) == pytest.approx(640 / 512, abs=0.01)

    visitor.reload().upload(tmp_path / "lime.png")
    assert examples(14) == taught
    assert visitor.names()[0] == "plant"


def test_dictation_loses_no_word(visitor, publishers, speech, tmp_path):
    def dictate(start, end):
        visitor.press("Microphone")
        visitor.wait_for("#gallery [aria-pressed=true]:last-child")
        visitor.run(scripts.speak, start=start, end=end)

    may_load = threading.Event()
    config = faults.answer((speech / "config.json").read_bytes())
    address = on_the_hub(tasklib.SpeechRecognition.Whisper.ONNX)
    publishers.routes[f"{address}config.json"] = lambda handler: (may_load.wait(25), config(handler))
    visitor.with_empty_cache().open("task=speech").run(scripts.fakeMicrophone)
    dictate(0, 2.8)
    visitor.press("Stop recording")
    assert "Loaded" not in visitor.find("#status").text
    visitor.press("Sample")
    visitor.press("Finish it")
    may_load.set()
    visitor.wait_for_text("#status", "finished")
    first = visitor.value("#words")
    assert re.fullmatch(r"(?i)and so\W.* fellow americans\W*", first)

    dictate(7.9, 11)
    visitor.run(scripts.unplugMicrophone)
    assert "The microphone has stopped" in visitor.notice()
    visitor.wait_for_text("#status", "finished")
    visitor.press("Sample")
    assert sounds.words(re.sub(r"(?s).*wasm|\d:\d\d\.\d", "", visitor.result())) == sounds.words(KENNEDY)
    saved = visitor.save("#save-dictation", tmp_path / "dictation.txt").read_text()
    assert saved.startswith(first)
    assert re.fullmatch(r"(?is)\s+ask what .* your country\W*", saved.removeprefix(first))
    assert visitor.reload().value("#words") == saved


def test_a_recording_becomes_a_sound_like_any_other(visitor, data):
    visitor.open("task=sounds&model=CustomModel").give(data / sounds.YAMNET)
    assert visitor.names()[0] == "Speech"
    visitor.run(scripts.fakeMicrophone)
    visitor.press("Microphone")
    visitor.wait_for_text("#status", "Listening")
    visitor.run(scripts.speak, start=0.3, end=2.3)
    visitor.wait_for_text("#status", "listening")
    visitor.press("Stop recording")
    visitor.wait_for_text("#status", "predicted")
    assert "Speech" in visitor.names()
    assert '"recording-1.wav"' in visitor.value("#python")
    visitor.press("Microphone")
    visitor.choose("Face detection")
    assert visitor.find("#live").get_attribute("aria-pressed") == "false"
