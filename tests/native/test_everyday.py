"""Pictures as scripts have them, a table from the command line, and the cache's limit."""

import csv
import io
import shutil

import numpy as np
import pytest
from PIL import Image

import tasklib
from tasklib import InputError, sync
from tasklib.cli import main
from tasklib.core import settings
from tests.support import goldens


@pytest.fixture
def classifier(data):
    with sync.load("image-classification", data / goldens.MOBILENET, max_results=1) as model:
        yield model


def test_open_files_floats_and_opencvs_arrays(classifier, data):
    path = data / "images/burger.jpg"
    expected, pixels = classifier.predict(path), np.asarray(Image.open(path))
    assert classifier.labels[expected.classes[0].class_index] == "cheeseburger"
    assert expected.picture_size == tasklib.PictureSize(*Image.open(path).size)
    written = io.BytesIO()
    written.write(path.read_bytes())
    with path.open("rb") as file:
        assert (
            classifier.predict_batch([file, file, written, pixels / 255, pixels.astype(np.float32)]) == [expected] * 5
        )
    blue_first = pixels[..., ::-1]
    assert classifier.predict(blue_first, bgr=True) == expected != classifier.predict(blue_first)
    assert (
        classifier.predict_batch([blue_first, path], bgr=True)
        == [*classifier.stream([blue_first, path], bgr=True)]
        == [expected] * 2
    )
    assert np.array_equal(sync.draw(expected, blue_first, bgr=True).pixels, sync.draw(expected, path).pixels)
    for unclear in (pixels / 127.5 - 1, pixels / 100, pixels * np.nan):
        with pytest.raises(InputError, match="range of float64 pixels"):
            classifier.predict(unclear)
    with path.open() as file, pytest.raises(InputError, match='"rb"'):
        classifier.predict(file)


def test_a_table_keeps_text_as_text_and_loses_nothing(data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(data / "images/burger.jpg", "=1+1,é.jpg")
    (tmp_path / "cut.jpg").write_bytes((data / "images/burger.jpg").read_bytes()[:900])
    command = ["run", "image-classification", "--model", str(data / goldens.MOBILENET), "--max-results", "1"]
    assert main([*command, "--csv", "cut.jpg", "=1+1,é.jpg"]) == main([*command, ".", "--csv", "out.csv"]) == 1
    cut, whole = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert whole["input"] == "'=1+1,é.jpg"
    assert whole["class_name"] == "cheeseburger"
    assert whole["error"] == ""
    assert cut["input"] == "cut.jpg"
    assert cut["class_name"] == ""
    assert "cannot be decoded" in cut["error"]
    written = (tmp_path / "out.csv").read_text("utf-8")
    assert written.startswith("\ufeffinput,class_name,score,class_index,error\n\"'=1+1,é")


def test_the_least_recently_used_files_go_but_none_in_use(site, tiny, monkeypatch):
    monkeypatch.setitem(settings._configured, "cache_limit", None)
    content = (tiny / "free.onnx").read_bytes()
    site.routes |= {f"/{name}.onnx": content for name in "abcde"}

    def load(name):
        return sync.open_session(f"{site.url}/{name}.onnx")

    def cached():
        return "".join(file.url[-6] for file in sync.list_cache())

    with load("a"):
        for name in "bcdb":
            load(name).close()
        assert cached() == "abcd"
        tasklib.configure(cache_limit=3 * len(content))
        load("e").close()
        assert cached() == "abe"
        tasklib.configure(cache_limit=0)
        load("c").close()
        assert cached() == "ac"
    with pytest.raises(InputError, match="number of bytes"):
        tasklib.configure(cache_limit=-1)
