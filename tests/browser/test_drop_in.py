"""A page written for @tensorflow-models/tasks, run on that package and then on ours."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from tests.support import goldens, stand_ins
from tests.support.scripts import Scripts
from tools.harness.downloads import ROOT, npm_package
from tools.harness.loopback import DATA, jsdelivr_routes

scripts = Scripts(__file__)

OLD_PAGE = (ROOT / "tests/support/old_page.html").read_text()
CALLS = re.findall(r"^    (\w+): \[", OLD_PAGE, re.MULTILINE)
WHOLE = ("@tensorflow-models/tasks@0.0.1-alpha.8", "@tensorflow/tfjs-tflite@0.0.1-alpha.3")
BARE = (
    *(f"@tensorflow/tfjs-{name}@3.6.0" for name in ("core", "converter", "backend-cpu", "backend-webgl")),
    *(f"@tensorflow-models/{name}" for name in ("mobilenet@2.1.0", "coco-ssd@2.2.2", "deeplab@0.2.1")),
)
GCS, HUB = "storage.googleapis.com", "tfhub.dev/tensorflow"


def published_files():
    routes = jsdelivr_routes(*WHOLE)
    for spec in BARE:
        folder = npm_package(spec)
        routes[f"cdn.jsdelivr.net/npm/{spec}"] = folder / json.loads((folder / "package.json").read_text())["jsdelivr"]
    return routes | {
        f"{GCS}/tfweb/models/mobilenet_v1_0.25_224_1_metadata_1.tflite": DATA / goldens.MOBILENET,
        f"{GCS}/tfweb/models/movie_review_sentiment_classification.tflite": DATA / goldens.REVIEWS,
        f"{GCS}/mediapipe-assets/tasks/testdata/vision/{Path(goldens.SSD).name}": DATA / goldens.SSD,
        f"{GCS}/mediapipe-assets/deeplabv3.tflite": DATA / goldens.DEEPLAB,
        f"{HUB}/lite-model/ssd_mobilenet_v1/1/metadata/2": DATA / goldens.SSD,
        f"{HUB}/lite-model/deeplabv3/1/metadata/2": DATA / goldens.DEEPLAB,
        f"{HUB}/tfjs-model/deeplab/pascal/1/quantized/2/1/": DATA / "tfjs/deeplab_pascal",
        **stand_ins.routes(f"{GCS}/tfjs-models/savedmodel/ssd_mobilenet_v1/", stand_ins.coco_ssd()),
    }


@pytest.fixture(scope="module")
def results(data, browser, site_server, publishers_server):
    before = publishers_server.routes
    publishers_server.routes = before | published_files()
    site_server.routes["/old.html"] = OLD_PAGE.encode()
    site_server.routes["/new.html"] = re.sub('src="https[^"]+"', 'src="/dist/tasklib.js"', OLD_PAGE).encode()
    old = {name: browser.open(f"{site_server.url}/old.html").run("return run(name)", name=name) for name in CALLS}
    browser.open(f"{site_server.url}/new.html")
    yield {name: (old[name], browser.run("return run(name)", name=name)) for name in CALLS}
    publishers_server.routes = before


@pytest.mark.parametrize("call", CALLS)
def test_only_the_script_url_changes(results, call):
    old, new = results[call]
    assert set(old) <= set(new)
    if "classes" in old:
        assert [(found["className"], found["score"]) for found in new["classes"]] == [
            (found["className"], pytest.approx(found["score"], abs=goldens.IMAGE_SCORE))
            for found in sorted(old["classes"], key=lambda found: -found["score"])
        ]
    elif "objects" in old:
        goldens.check_same_objects(new["objects"], old["objects"])
    elif "legend" in old:
        assert new["width"] == old["width"]
        assert new["height"] == old["height"]
        assert new["legend"] == {name: {c: color[c] for c in "rgb"} for name, color in old["legend"].items()}
        same = np.reshape(new["segmentationMap"], (-1, 4)) == np.reshape(old["segmentationMap"], (-1, 4))
        assert same.all(axis=1).mean() >= goldens.MASK_AGREEMENT
    else:
        assert new["sentimentLabels"] == {
            label: verdict | {"probabilities": pytest.approx(verdict["probabilities"], abs=goldens.TEXT_SCORE)}
            for label, verdict in old["sentimentLabels"].items()
        }


def test_the_old_index_is_part_of_ours(browser, site, publishers):
    publishers.routes |= jsdelivr_routes(WHOLE[0])
    site.routes["/both.html"] = OLD_PAGE.split("<img")[0].encode()
    missing, count = browser.open(f"{site.url}/both.html").run(scripts.describeIndex)
    assert missing == []
    assert count == 15
