"""Keras 3 models as TensorFlow.js's converter writes them, beside Keras itself. Their weights are random."""

import pytest

from tests.support.scripts import Scripts
from tools.harness.browsers import PageError
from tools.harness.downloads import DIST
from tools.harness.exports import by_exporter

scripts = Scripts(__file__)

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def expected():
    return by_exporter("keras_exports", DIST / "samples/chelsea.png")[1]


@pytest.mark.parametrize("name", ["sequential", "on_a_base", "by_rows"])
def test_a_layers_model(warm, expected, name):
    scores = {int(found["className"]): found["score"] for found in warm.run(scripts.predict, name=name)["classes"]}
    assert scores == pytest.approx(dict(enumerate(expected[name])), abs=1e-3)


def test_what_tfjs_would_compute_otherwise_is_refused(warm, expected):
    with pytest.raises(
        PageError, match=r"ModelError: model.json: TFJS would compute the activation of its layer dense"
    ):
        warm.run(scripts.predict, name="with_hard_sigmoid")
