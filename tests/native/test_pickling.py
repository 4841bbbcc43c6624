"""A model of `tasklib.sync` on its way to other processes."""

import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import tasklib
from tasklib import sync
from tests.support import goldens
from tests.support.pictures import ASTRONAUT
from tools.harness.downloads import DIST

REVIEW = "the best, most wonderful film"


def test_a_built_in_model_runs_in_a_new_process_as_it_was_configured(monkeypatch):
    monkeypatch.setitem(tasklib.core.settings._configured, "cdn", str(DIST / "npm"))
    with sync.load(tasklib.ObjectDetection.BlazeFace.TFLite, on_progress=lambda _: None) as model:
        assert len(pickle.dumps(model)) < 1000
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            goldens.check_astronaut_face(pool.submit(model.predict, ASTRONAUT).result().to_dict())


def test_copies_load_once_and_only_when_they_are_used(site, data):
    model = sync.load("nl-classification", f"{site.url}/data/{goldens.REVIEWS}", max_results=1)
    pickled = pickle.dumps(model)
    model.close()
    site.requests.clear()
    copies = [pickle.loads(pickled) for _ in range(8)]
    assert site.requests == []
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda copy: copy.predict(REVIEW), copies))
    assert [[found.class_name for found in result.classes] for result in results] == [["Positive"]] * 8
    assert site.requests.count(f"/data/{goldens.REVIEWS}") == 1


def test_closing_a_copy_leaves_the_others_open(data):
    model = sync.load("nl-classification", data / goldens.REVIEWS)
    with pickle.loads(pickle.dumps(model)) as copy:
        other = pickle.loads(pickle.dumps(copy))
        expected = copy.predict(REVIEW)
    assert other.predict(REVIEW) == expected


def test_a_relative_path_is_found_from_another_folder(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(data / goldens.REVIEWS, "reviews.tflite")
    model = sync.load("nl-classification", "reviews.tflite")
    monkeypatch.chdir(data)
    assert pickle.loads(pickle.dumps(model)).predict(REVIEW) == model.predict(REVIEW)


def test_no_credential_is_pickled(site, data, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret-token")
    url = f"{site.url.replace('//', '//me:secret-password@')}/data/{goldens.REVIEWS}?signature=secret-query"
    model = sync.load("nl-classification", url, headers={"Authorization": "Bearer secret-header"})
    assert b"secret" not in pickle.dumps(model)
    assert pickle.loads(pickle.dumps(model)).predict(REVIEW) == model.predict(REVIEW)


def test_another_file_at_the_bare_address_is_refused(site, data):
    site.routes["/model.tflite"] = data / goldens.REVIEWS
    pickled = pickle.dumps(sync.load("nl-classification", f"{site.url}/model.tflite?version=2"))
    [site.routes["/model.tflite"]] = set(data.glob("models/test_model_nl_classifier_with_*")) - {data / goldens.REVIEWS}
    with pytest.raises(tasklib.DownloadError, match="another model than the one that was pickled"):
        pickle.loads(pickled).predict(REVIEW)
