"""The playground, used as a person would: its demos, its controls, its links and its layout."""

import re
from hashlib import sha256

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

import tasklib
from tests.support import goldens, sounds
from tests.support.catalog import on_the_hub
from tests.support.pictures import ASTRONAUT
from tests.support.scripts import Scripts
from tools.harness.downloads import DIST

scripts = Scripts(__file__)


def test_each_task_that_comes_with_the_page_opens_on_a_good_answer(visitor, tmp_path):
    assert re.search(r"predicted in \d+ ms.*face\s+9\d\.\d%", visitor.open().result(), re.DOTALL)
    assert visitor.find("nav [aria-current=true]").text == "Face detection"
    visitor.choose("Segmentation")
    assert "person" in visitor.names()
    for title, found in {
        "Face landmarks": "face",
        "Hand landmarks": "(left|right)",
        "Pose landmarks": "person",
        "Instance segmentation": "person",
    }.items():
        visitor.choose(title)
        assert re.search(rf"{found}\s+(9\d|100)\.", visitor.result()), title
    visitor.choose("Cut-out")
    assert "Nobody" not in visitor.result()
    assert visitor.run(scripts.opacities) == [True, False]
    Image.new("RGB", (300, 200), "skyblue").save(tmp_path / "sky.png")
    visitor.upload(tmp_path / "sky.png")
    assert "Nobody was found in this picture" in visitor.result()
    assert set(visitor.run(scripts.demoTasks)) == {task.name for task in tasklib.Task}


def test_the_defaults_from_googles_storage_open_on_a_good_answer(visitor, publishers, data):
    """That host cannot be reached, so a model of the same kind lies at each default's address."""

    def shown(link, entry, file):
        publishers.routes[on_the_hub(entry).partition("?")[0]] = model = (data / file).read_bytes()
        return visitor.follow(f"{link}&sha256={sha256(model).hexdigest()}")

    visitor.open("model=CustomModel")
    assert "cup" in shown("task=objects", tasklib.ObjectDetection.CocoSsd.TFLite, goldens.SSD).names()
    classes = shown("task=classification", tasklib.ImageClassification.EfficientNet.TFLite, goldens.MOBILENET).names()
    assert re.search("cat|tabby", classes[0])
    assert len(classes) == 5
    assert shown("task=sounds", tasklib.AudioClassification.YAMNet.TFLite, sounds.YAMNET).names()[0] == "Speech"
    shown("task=sentiment&model=MovieReview", tasklib.SentimentDetection.MovieReview.TFLite, goldens.REVIEWS).result()
    assert visitor.texts(".verdict strong") == ["Positive"]
    assert visitor.texts(".scores") == []


def test_the_sliders_tiles_and_hiding(visitor, tmp_path):
    face = Image.open(ASTRONAUT).convert("RGB").crop((150, 50, 300, 200))
    Image.fromarray(np.tile(face, (3, 3, 1))).save(tmp_path / "nine.png")
    far = Image.new("RGB", (700, 700), "gray")
    far.paste(face.resize((60, 60)), (400, 200))
    far.save(tmp_path / "far.png")

    visitor.open().result()
    assert visitor.run(scripts.coloursOfFace) > 100
    visitor.select("hide", "black")
    visitor.result()
    assert visitor.run(scripts.coloursOfFace) == 1
    assert 'hide="black"' in visitor.value("#python")

    visitor.upload(tmp_path / "nine.png")
    assert visitor.names() == ["face"] * 9
    visitor.find("[name=maxResults]").send_keys(Keys.HOME, Keys.ARROW_RIGHT)
    assert visitor.names() == ["face"] * 2
    assert "max_results=2" in visitor.value("#python")
    visitor.find("[name=scoreThreshold]").send_keys(Keys.END)
    assert "Nothing was found" in visitor.result()
    visitor.press("Reset the options")
    assert visitor.names() == ["face"] * 9

    visitor.upload(tmp_path / "far.png")
    assert visitor.names() == []
    visitor.find("[name=tiles]").click()
    assert visitor.names() == ["face"]


def test_uploads_and_files_of_no_use(visitor, tmp_path):
    (tmp_path / "paper.pdf").write_text("%PDF")
    visitor.open()
    for _ in range(2):
        visitor.upload(DIST / "samples/coffee.png")
        assert visitor.names() == []
        visitor.find("#gallery button").send_keys(Keys.SPACE)
        assert visitor.names() == ["face"]
    visitor.upload(DIST / "samples/CREDITS.txt")
    assert "CREDITS.txt is not a picture" in visitor.result()
    visitor.drop(tmp_path / "paper.pdf")
    assert visitor.notice().startswith("paper.pdf was not used.")
    assert visitor.value("[name=model]") == "BlazeFace"
    visitor.choose("Question answering")
    visitor.drop(ASTRONAUT)
    assert "Choose a task under Pictures" in visitor.notice()


def test_texts_and_their_links(visitor, zero_shot):
    assert re.search(r"wasm\s+You can return anything", visitor.open("task=search").result())
    visitor.choose("Segmentation")
    visitor.find("footer a").click()
    visitor.driver.back()
    assert "person" in visitor.names()
    assert visitor.value("nav [aria-current=true]") == "segmentation"
    assert visitor.value("[name=model]") == "Selfie"

    visitor.choose("Text classification")
    visitor.type("text", "José scored twice.")
    visitor.type("classes", "cooking, football, </script>")
    visitor.choose("Face detection")
    visitor.choose("Text classification")
    assert visitor.names()[0] == "football"
    assert visitor.driver.current_url.endswith(
        "#task=topics&text=Jos%C3%A9+scored+twice.&classes=cooking%2C+football%2C+%3C%2Fscript%3E"
    )
    many = ["football", *(f"tax form {number}" for number in range(14))]
    visitor.type("classes", ",".join(many))
    assert sorted(visitor.names()) == sorted(many)
    visitor.driver.back()
    visitor.wait_for_text("#stage", "face")


def test_super_resolution_has_a_divider_a_zoom_and_a_scale(visitor, isolated_site, tmp_path):
    visitor.url = f"{isolated_site.url}/dist/index.html"  # As `tasklib serve` has it.
    Image.open(ASTRONAUT).resize((90, 40)).save(tmp_path / "wide.png")
    visitor.open("model=CustomModel").upload(tmp_path / "wide.png")
    visitor.choose("Super-resolution")
    assert "180×80" in visitor.result()
    frame = visitor.find(".frame").size
    assert frame["width"] / frame["height"] == pytest.approx(90 / 40, abs=0.02)
    ActionChains(visitor.driver).drag_and_drop_by_offset(visitor.find(".frame input"), frame["width"] // 4, 0).perform()
    assert visitor.run(scripts.dividerShare) == pytest.approx(0.75, abs=0.02)
    visitor.find("[name=zoom]").send_keys(Keys.END)
    assert visitor.find(".layers canvas").size["width"] > 5 * frame["width"]
    visitor.select("scale", "3")
    assert "270×120" in visitor.result()
    assert Image.open(visitor.save("#save", tmp_path / "tasklib.png")).size == (270, 120)


def test_on_a_phone_in_the_dark(visitor, tiny):
    with visitor.screen(390, 700, "dark"):
        visitor.with_empty_cache().open("task=questions")
        assert "about 82 MB" in visitor.result()
        assert visitor.is_on_screen("#problem")
        visitor.give(tiny / "answerer.onnx", tiny / "vocab.txt")
        visitor.type("text", f"https://{'a' * 90}/<i>open <img src=x> shut</i></script>")
        visitor.result()
        assert visitor.find("mark").text == "open <img src=x> shut"
        assert visitor.is_on_screen("mark")
        assert visitor.texts("main i, #stage img") == []
        visitor.choose("Segmentation")
        visitor.result()
        assert visitor.run(scripts.scrolledBy) == 0
        assert visitor.is_on_screen("#stage canvas")
        assert visitor.find(".swatch").value_of_css_property("box-shadow").startswith("rgb(233, 235, 239)")
        visitor.find("#save-javascript").send_keys(Keys.TAB)
        assert visitor.find("#javascript:focus-visible").value_of_css_property("outline-offset") == "-4px"

        visitor.select("model", "CustomModel")
        visitor.run(scripts.scrollTo, selector="[name=address]")
        visitor.find("[name=address]").send_keys("/absent.tflite", Keys.ENTER)
        assert "Your model could not be downloaded" in visitor.result()
        assert visitor.is_on_screen("[name=address]")


def test_a_laptop_shows_the_picture_large_and_an_own_models_fields_beside_it(visitor):
    with visitor.screen(1280, 800):
        visitor.open().result()
        assert visitor.find("#stage canvas").size["height"] > 480
        assert visitor.is_on_screen(".scores")
        visitor.select("model", "CustomModel")
        assert "Drop a model" in visitor.result()
        assert visitor.is_on_screen("#problem")
        assert visitor.is_on_screen("[name=address]")
