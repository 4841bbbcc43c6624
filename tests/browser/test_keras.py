"""Keras 3 models as TensorFlow.js's converter writes them, beside Keras itself. Their weights are random."""

import pytest

from tools.harness.browsers import PageError
from tools.harness.downloads import DIST
from tools.harness.exports import by_exporter

pytestmark = pytest.mark.heavy

PREDICT = """
    const options = { labels: ["0", "1", "2"], mean: 0, std: 1 };
    const model = await tasklib.load("image-classification", `/exports/keras_exports/${name}/model.json`, options);
    return model.predict("/exports/keras_exports/small.png");
"""


@pytest.fixture(scope="module")
def expected():
    return by_exporter("keras_exports", DIST / "samples/chelsea.png")[1]


@pytest.mark.parametrize("name", ["sequential", "on_a_base", "by_rows"])
def test_a_layers_model(warm, expected, name):
    scores = {int(found["className"]): found["score"] for found in warm.run(PREDICT, name=name)["classes"]}
    assert scores == pytest.approx(dict(enumerate(expected[name])), abs=1e-3)


def test_what_tfjs_would_compute_otherwise_is_refused(warm, expected):
    with pytest.raises(
        PageError, match=r"ModelError: model.json: TFJS would compute the activation of its layer dense"
    ):
        warm.run(PREDICT, name="with_hard_sigmoid")
