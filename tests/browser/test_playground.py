"""The playground, used as a person would."""

import re
from hashlib import sha256

import numpy as np
import pytest
from PIL import Image, ImageColor
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import tasklib
from tests.support import faults, goldens, sounds, tiny_models
from tests.support.catalog import address_of
from tests.support.pictures import ASTRONAUT
from tests.support.scripts import Scripts
from tools.harness.downloads import DIST

scripts = Scripts(__file__)

BOX_COLORS = [ImageColor.getrgb(it) for it in ("#00b37e", "#e5484d", "#3e7bfa", "#f59e0b", "#a855f7", "#06b6d4")]
KENNEDY = "And so, my fellow Americans: ask not what your country can do for you; ask what you can do for your country."
MEAN_COLOR = "mean (float[1,3,32,32] x) => (float[1,3] y) { y = ReduceMean<axes=[2,3], keepdims=0>(x) }"


def test_each_task_that_comes_with_the_page_opens_on_a_good_answer(visitor):
    assert re.search(r"predicted in \d+ ms.*face\s+9\d\.\d%", visitor.open().result(), re.DOTALL)
    visitor.find("[name=task]:checked").send_keys(Keys.ARROW_DOWN)
    assert "person" in visitor.result()
    for title, found in {
        "Face landmarks": "face",
        "Hand landmarks": "(left|right)",
        "Pose landmarks": "person",
        "Instance segmentation": "person",
    }.items():
        visitor.choose(title)
        assert re.search(rf"{found}\s+(9\d|100)\.", visitor.result()), title
    visitor.choose("Cut-out")
    visitor.result()
    assert visitor.run(scripts.opacities) == [True, False]
    tasks = visitor.run(scripts.demoTasks)
    assert set(tasks) == {task.name for task in tasklib.Task}


@pytest.mark.parametrize(
    ("demo", "task", "file", "answer"),
    [
        ("classification", "image-classification", goldens.MOBILENET, r"Save\s+(tabby|\w+ cat)"),
        ("sentiment", "sentiment-detection", goldens.REVIEWS, r"positive: yes"),
        ("sounds", "audio-classification", sounds.YAMNET, r"wasm\s+Speech"),
    ],
)
def test_a_default_from_googles_storage_opens_on_a_good_answer(visitor, publishers, data, demo, task, file, answer):
    """That host cannot be reached, so a model of the same kind lies at the default's address."""
    model = (data / file).read_bytes()
    publishers.routes[address_of(tasklib.list_models(task)[0]).removeprefix("https://")] = model
    assert re.search(answer, visitor.open(f'task={demo}&options={{"sha256": "{sha256(model).hexdigest()}"}}').result())


def test_search_and_speech(visitor, zero_shot, speech):
    assert re.search(r"wasm\s+You can return anything", visitor.open("task=search").result())
    visitor.choose("Speech recognition")
    assert sounds.words(re.sub(r"(?s).*wasm|\d:\d\d\.\d", "", visitor.result())) == sounds.words(KENNEDY)


def test_sound_classes_and_the_microphone(visitor, data):
    visitor.open().choose("Sound classification")
    visitor.give(data / sounds.YAMNET)
    assert re.search(r"wasm\s+Speech", visitor.result())
    visitor.press("Microphone")
    visitor.wait_for_text("#status", "listening")
    visitor.choose("Object detection")
    assert visitor.find("#live").get_attribute("aria-pressed") == "false"


def test_a_classifier_learns_a_new_class(visitor, tmp_path):
    (tmp_path / "mean.onnx").write_bytes(tiny_models.from_text(MEAN_COLOR))
    visitor.open('task=teach&options={"mean": 127.5, "std": 127.5}').give(tmp_path / "mean.onnx")
    assert re.search(r"Save\s+(person|animal|drink)", visitor.result())
    visitor.type("label", "photographer")
    visitor.press("Add this picture as an example")
    assert re.search(r"Save\s+photographer", visitor.result())


def test_a_slow_a_refused_and_an_unplugged_camera(visitor):
    visitor.open().result()
    visitor.run(scripts.fakeCamera)
    visitor.press("Webcam")
    visitor.choose("Segmentation")
    visitor.press("Webcam")
    visitor.run("for (const request of requests) request.grant()")
    assert "person" in visitor.result()
    assert visitor.run("return requests.map(({ stream }) => stream.active)") == [False]

    visitor.press("Webcam")
    visitor.run("requests[1].refuse()")
    assert "The webcam cannot be used (Permission denied)" in visitor.result()
    visitor.press("Try again")
    visitor.run("requests[2].grant()")
    visitor.wait_for("canvas[width='640']")
    visitor.run("requests[2].stream.getTracks()[0].stop()")
    visitor.wait_for_text("#problem", "The webcam has stopped")


def test_a_result_is_on_its_own_frame(visitor):
    """Where the picture starts, after the blue, says where its face must be."""
    visitor.open().run(scripts.fakeCamera)
    visitor.press("Webcam")
    visitor.run("requests[0].grant()")
    visitor.wait_for("canvas[width='640']")
    rows = visitor.run(scripts.watchBoxes)
    for row in np.reshape(rows, (12, 640, 4))[..., :3]:
        is_blue = (row == (0, 0, 255)).all(axis=1)
        is_box = (row[:, None] == BOX_COLORS).all(axis=2).any(axis=1)
        assert np.argmax(is_box) - np.argmin(is_blue) == pytest.approx(178, abs=20)


def test_a_new_model_leaves_the_old_files_behind(visitor, data, tmp_path):
    (tmp_path / "labels.csv").write_text("id,name\n0,low\n1,high")
    visitor.open("task=sentiment").give(data / goldens.REVIEWS, tmp_path / "labels.csv")
    assert "high" in visitor.result()
    visitor.find("[aria-label='Remove labels.csv']").click()
    own = visitor.result().partition("wasm")[2]
    assert "Positive" in own
    visitor.give(tmp_path / "labels.csv")
    assert "high" in visitor.result()
    visitor.give(data / goldens.REVIEWS)
    assert visitor.result().partition("wasm")[2] == own


def test_the_url_and_the_form_agree_with_the_result(visitor, zero_shot):
    visitor.open().choose("Segmentation")
    visitor.find("footer a").click()
    visitor.driver.back()
    assert "person" in visitor.result()
    assert [visitor.find(it).get_attribute("value") for it in ("[name=task]:checked", "[name=model]")] == [
        "segmentation",
        "Selfie",
    ]

    visitor.choose("Text classification")
    visitor.type("text", "José scored twice.")
    visitor.type("labels", "cooking, football, </script>")
    visitor.choose("Object detection")
    visitor.choose("Text classification")
    assert re.search(r"wasm\s+football", visitor.result())
    assert visitor.driver.current_url.endswith(
        "#task=topics&text=Jos%C3%A9+scored+twice.&labels=cooking%2C+football%2C+%3C%2Fscript%3E"
    )
    visitor.driver.back()
    visitor.wait_for_text("#stage", "face")


def test_both_snippets_run(visitor, site, zero_shot):
    visitor.open("task=topics&text=José scored twice.&labels=José's football, cooking, </script>").result()
    assert visitor.run_python().startswith("{'class_name': \"José's football\"")
    editor = visitor.find("#python")
    editor.send_keys(Keys.CONTROL, "a")
    editor.send_keys("print('<b>', 6 * 7)\n1 / 0")
    assert visitor.run_python() == "<b> 42\nLine 2: ZeroDivisionError: division by zero"
    editor.send_keys(Keys.CONTROL, "a")
    editor.send_keys("while True: pass")
    visitor.find("#run-python").click()
    visitor.press("Stop")
    assert visitor.find("#output").text == "Stopped."

    site.routes["/dist/copied.html"] = visitor.find("#javascript").text.encode()
    visitor.driver.get(f"{site.url}/dist/copied.html")
    visitor.wait_for_text("body", "className")
    assert re.search(r'(?s)"className": "José.s football".*"</script>"', visitor.find("pre").text)


def test_uploads_and_files_of_no_use(visitor, tmp_path):
    faces = np.tile(Image.open(ASTRONAUT).convert("RGB").crop((150, 50, 300, 200)), (3, 3, 1))
    Image.fromarray(faces).save(tmp_path / "nine.png")
    visitor.open('options={"maxResults": 10}')
    for _ in range(2):
        visitor.find("#upload").send_keys(str(tmp_path / "nine.png"))
        assert visitor.result().count("face") == 9
        visitor.find("#samples button").send_keys(Keys.SPACE)
        assert visitor.result().count("face") == 1
    visitor.find("#upload").send_keys(str(DIST / "samples/CREDITS.txt"))
    assert "CREDITS.txt is not a picture" in visitor.result()
    visitor.run(scripts.drop, files=[["paper.pdf", "application/pdf", "%PDF"]])
    assert visitor.find("#notice").text.startswith("paper.pdf was not used.")
    assert visitor.find("[name=model]").get_attribute("value") == "BlazeFace"
    visitor.choose("Question answering")
    visitor.run(scripts.drop, files=[["me.png", "image/png", ""]])
    assert "Choose a task under Pictures" in visitor.find("#notice").text


def test_super_resolution_shows_all_and_saves_it(visitor, tmp_path):
    Image.open(ASTRONAUT).resize((90, 40)).save(tmp_path / "wide.png")
    visitor.open().find("#upload").send_keys(str(tmp_path / "wide.png"))
    visitor.choose("Super-resolution")
    assert "180×80" in visitor.result()
    divider = visitor.find(".compare input")
    assert divider.size["width"] / divider.size["height"] == pytest.approx(90 / 40, abs=0.02)
    ActionChains(visitor.driver).drag_and_drop_by_offset(divider, divider.size["width"] // 4, 0).perform()
    split = visitor.run("return parseFloat(document.querySelector('.compare').style.getPropertyValue('--split'))")
    assert split == pytest.approx(75, abs=2)
    visitor.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    visitor.press("Save")
    WebDriverWait(visitor.driver, 30).until(lambda _: (tmp_path / "tasklib.png").exists())
    assert Image.open(tmp_path / "tasklib.png").size == (180, 80)


def test_on_a_phone_in_the_dark(visitor, tiny):
    emulate = visitor.driver.execute_cdp_cmd
    emulate(
        "Emulation.setDeviceMetricsOverride", {"width": 390, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    )
    emulate("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]})
    try:
        assert "about 67 MB" in visitor.open("task=questions").result()
        assert visitor.is_on_screen("#problem")
        visitor.give(tiny / "answerer.onnx", tiny / "vocab.txt")
        visitor.type("text", f"https://{'a' * 90}/<i>open <img src=x> shut</i></script>")
        visitor.result()
        visitor.run("document.querySelector('mark').scrollIntoView({ block: 'center', inline: 'nearest' })")
        assert visitor.find("mark").text == "open <img src=x> shut"
        assert visitor.is_on_screen("mark") is True
        assert visitor.run("return document.querySelectorAll('main i, #stage img').length") == 0
        visitor.choose("Segmentation")
        visitor.result()
        assert visitor.find(".swatch").value_of_css_property("box-shadow").startswith("rgb(233, 235, 239)")
        visitor.find("[data-copies=javascript]").send_keys(Keys.TAB)
        assert visitor.find("#javascript:focus-visible").value_of_css_property("outline-offset") == "-4px"
    finally:
        emulate("Emulation.clearDeviceMetricsOverride", {})
        emulate("Emulation.setEmulatedMedia", {"features": []})


def test_a_download_that_fails_or_hangs(visitor, site, data):
    failure = visitor.open("task=sentiment&model=MovieReview").result()
    assert re.search(r"(?s)MovieReview could not be downloaded.*Try DistilBert", failure)
    assert "BlazeFace" not in failure
    visitor.choose("Image classification")
    visitor.give(data / goldens.MOBILENET)
    Select(visitor.find("[name=runtime]")).select_by_value("MediaPipe")
    assert re.search("cat|tabby", visitor.result())

    site.routes["/slow.tflite"] = faults.stall
    assert "would send requests to: /slow.tflite" in visitor.open("model=CustomModel&address=/slow.tflite").result()
    assert "/slow.tflite" not in site.requests
    visitor.press("Go on")
    visitor.wait_for_text("#problem", "Still waiting for your model")

    visitor.run("await (await import('./tasklib.mjs')).clearCache()")
    site.routes["/dist/pyodide/pyodide.asm.wasm"] = 404
    assert "Python could not be downloaded" in visitor.open().result()


def test_an_own_embedding_model_is_asked_for_labels(visitor, zero_shot):
    visitor.open("task=topics").give(zero_shot / "onnx/model_quantized.onnx", zero_shot / "tokenizer.json")
    assert "labels" in visitor.result()
    visitor.type("ownLabels", "billing, delivery")
    assert re.search(r"wasm\s+delivery", visitor.result())
