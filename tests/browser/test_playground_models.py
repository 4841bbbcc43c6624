"""A visitor's own model in the playground: its files, its options, and checkpoints."""

import json
import math
import re

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from selenium.webdriver import Keys

from tests.support import checkpoints, goldens, tiny_models

TINTED = """tinted (float[1,3,32,32] x) => (float[1,3] logits) <float[1,3] tint = {0, 0, 0}> {
    mean = ReduceMean<axes=[2,3], keepdims=0>(x)
    logits = Mul(mean, tint)
}"""
BURGER = "images/burger.jpg"


def folder_of(folder, files):
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def test_what_was_given_for_one_model_does_not_go_to_the_next(visitor, data, tmp_path):
    (labels := tmp_path / "labels.txt").write_text("\n".join(f"thing {number}" for number in range(1001)))
    address = f"/data/{goldens.MOBILENET}"

    def give_all():
        visitor.give(data / goldens.MOBILENET, labels)
        visitor.type("std", "9000")
        assert visitor.names()[0].startswith("thing")

    visitor.open("task=classification&model=CustomModel").upload(data / BURGER)
    visitor.give(data / goldens.MOBILENET)
    own = visitor.scores()
    assert own[0][0] == "cheeseburger"

    give_all()
    visitor.find(f"[aria-label='Remove {(data / goldens.MOBILENET).name}']").click()
    visitor.give(data / goldens.MOBILENET)
    assert visitor.scores() == own

    give_all()
    visitor.type("address", address)
    assert visitor.scores() == own
    assert "labels.txt and the options" in visitor.notice()

    give_all()
    visitor.follow(f"task=classification&model=CustomModel&address={address}").press("Go on")
    assert visitor.scores() == own
    visitor.driver.back()
    visitor.wait_for_text("#stage", "thing")

    visitor.reload().upload(data / BURGER)
    visitor.give(data / goldens.MOBILENET)
    assert visitor.scores() == own

    visitor.choose("Face detection")
    visitor.find("#gallery button").click()
    visitor.give(data / goldens.SSD)
    visitor.type("allowlist", "person")
    assert visitor.names()[0] == "person"
    visitor.select("model", "BlazeFace")
    assert visitor.names() == ["face"]
    visitor.select("model", "CustomModel")
    assert visitor.names()[0] == "person"


def test_each_file_gets_its_use_or_a_notice(visitor, data, tmp_path):
    (labels := tmp_path / "mine.csv").write_text("id,name\n0,low\n1,high")
    (licence := tmp_path / "LICENSE.txt").write_text("Free\nfor all")

    def verdict():
        visitor.result()
        return visitor.texts(".verdict strong")

    visitor.open("task=sentiment&model=CustomModel").give(labels)
    visitor.give(data / goldens.REVIEWS)
    assert verdict() == ["High"]
    visitor.give(data / goldens.REVIEWS, licence)
    assert verdict() == ["Positive"]
    assert "LICENSE.txt was not used" in visitor.notice()
    assert "mine.csv" in visitor.notice()
    visitor.give(data / goldens.MOBILENET, data / goldens.SSD)
    assert "They are several models" in visitor.notice()
    assert verdict() == ["Positive"]

    visitor.give(data / goldens.MOBILENET)
    assert "`" not in visitor.result()
    visitor.choose("Image classification")
    visitor.give(data / goldens.MOBILENET)
    visitor.select("runtime", "MediaPipe")
    assert re.search("cat|tabby", visitor.names()[0])


def test_a_model_of_several_files(visitor, data, tmp_path):
    visitor.open("task=classification&model=CustomModel").upload(data / BURGER)
    graph = data / "tfjs/mobilenet_v1_025_graph"
    visitor.give(graph / "model.json", data / "labels/mobilenet_v2_1.0_224_quant/labels.txt")
    assert "Drop those on this page too" in visitor.result()
    visitor.give(graph / "group1-shard1of1")
    assert "Give “Mean” and “Std” (" in visitor.result()
    assert visitor.find("[name=mean]").is_displayed()
    visitor.type("mean", "0")
    visitor.type("std", "255")
    assert visitor.names()[0] == "cheeseburger"

    network = onnx.load_from_string(tiny_models.from_text(TINTED))
    network.graph.initializer[0].CopyFrom(numpy_helper.from_array(np.float32([[0, 0, 1]]), "tint"))
    onnx.save(network, tmp_path / "tinted.onnx", save_as_external_data=True, location="weights.pb", size_threshold=0)
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {"0": "red", "1": "green", "2": "blue"}}))
    visitor.give(*(tmp_path / name for name in ("tinted.onnx", "weights.pb", "config.json")))
    visitor.type("mean", "0")
    visitor.type("std", "255")
    assert visitor.names()[0] == "blue"


def test_a_checkpoint_finds_its_demo_and_is_built(visitor, publishers, tmp_path):
    def yes(odds):
        return pytest.approx(100 / (1 + math.exp(-odds)), abs=0.06)

    dropped, linked = folder_of(tmp_path / "dropped", checkpoints.files(odds=1)), folder_of(tmp_path / "linked", {})
    (linked / "config.json").symlink_to(dropped / "config.json")
    visitor.open("model=CustomModel").drop(linked)
    assert "A browser skips links" in visitor.notice()
    visitor.drop(dropped)
    visitor.wait_for_text("nav [aria-current=true]", "Text classification")
    visitor.type("text", "good film")
    assert visitor.scores()[0] == ("yes", yes(1))

    visitor.choose("Question answering")
    visitor.press("Your own checkpoint")
    visitor.find("[name=repository]").send_keys("someone/absent", Keys.ENTER)
    visitor.wait_for_text("#hub-status", "HTTP 404")
    publishers.routes["huggingface.co/someone/tiny/resolve/main/"] = folder_of(tmp_path / "hub", checkpoints.files(2))
    visitor.type("repository", "someone/tiny")
    visitor.press("Build and run")
    visitor.wait_for("dialog:not([open])")
    assert visitor.scores()[0] == ("yes", yes(2))
    assert '"hf:someone/tiny"' in visitor.value("#python")

    visitor.press("Your own checkpoint")
    visitor.find("[name=checkpoint]").send_keys(str(folder_of(tmp_path / "chosen", checkpoints.files(odds=3))))
    visitor.wait_for("dialog:not([open])")
    assert visitor.scores()[0] == ("yes", yes(3))
    assert re.search(r"'class_name': 'yes', 'score': 0\.952", visitor.run_python())


def test_the_hub_gets_no_referrer(visitor, publishers):
    def record(handler):
        referrers.append(handler.headers["Referer"])
        handler.send_error(404)

    referrers, publishers.routes["huggingface.co/someone/absent/"] = [], record
    visitor.open("task=entities").press("Your own checkpoint")
    visitor.find("[name=repository]").send_keys("someone/absent", Keys.ENTER)
    visitor.wait_for_text("#hub-status", "HTTP 404")
    assert referrers == [None]


def test_an_own_embedding_model_is_asked_for_labels(visitor, zero_shot):
    visitor.open("task=topics&model=CustomModel")
    visitor.give(zero_shot / "onnx/model_quantized.onnx", zero_shot / "tokenizer.json")
    assert "“Labels”" in visitor.result()
    visitor.type("labels", "billing, delivery")
    assert visitor.names()[0] == "delivery"
