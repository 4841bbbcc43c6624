"""A default whose export the hub refuses, in a browser. tests/native/test_defaults.py has the same on CPython."""

import pytest

import tasklib
from tests.support import faults
from tests.support.catalog import on_the_hub
from tests.support.scripts import Scripts
from tools.harness.browsers import PageError
from tools.harness.exports import checkpoint

scripts = Scripts(__file__)
pytestmark = pytest.mark.slow

EXPORT, CHECKPOINT = map(on_the_hub, (tasklib.ImageEmbedding.DinoV2.ONNX, tasklib.ImageEmbedding.DinoV2.TFLite))


def test_it_is_built_from_the_checkpoint_and_then_works_offline(page, site, publishers):
    publishers.routes |= {EXPORT: 403, CHECKPOINT: checkpoint("dinov2")}
    first = page.run(scripts.embed)
    assert first["sizes"]["model.safetensors"] == (checkpoint("dinov2") / "model.safetensors").stat().st_size
    assert first["cached"] is True
    publishers.routes |= dict.fromkeys([EXPORT, CHECKPOINT], faults.hang_up)
    assert page.open(f"{site.url}/page.html").run(scripts.embed)["embedding"] == first["embedding"]


@pytest.mark.parametrize("fault", [503, faults.hang_up], ids=["503", "reset"])
def test_a_network_fault_is_no_reason_to_fall_back(page, publishers, fault):
    publishers.routes |= {EXPORT: fault, CHECKPOINT: checkpoint("dinov2")}
    with pytest.raises(PageError, match=r"DownloadError: .*`MobileNetV3.TFLite` \(storage.googleapis.com\)"):
        page.run(scripts.embed)
    assert [path for path in publishers.requests if path.startswith(CHECKPOINT)] == []
