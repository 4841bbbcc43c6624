"""A short call passes a long job, and memory stays flat. Both are counted, never timed."""

import pytest

from tests.support import goldens
from tests.support.scripts import Scripts

scripts = Scripts(__file__)


@pytest.mark.parametrize("source", ["url", "img"])
@pytest.mark.core
def test_a_short_call_waits_for_few_tiles(warm_page, source):
    tiles, result = warm_page.run(
        scripts.passTiles,
        source=source,
    )
    assert tiles <= 3
    goldens.check_astronaut_face(result)


def test_a_short_call_waits_for_few_windows_of_a_text_or_pictures_of_a_batch(page, zero_shot, data):
    """A step is counted as its engine reads the shape of its input."""
    steps = page.run(
        scripts.passWindows,
        file=goldens.DEEPLAB,
    )
    windows, pictures = steps
    assert windows <= 3
    assert pictures <= 3


def test_a_crowd_of_files_is_not_decoded_all_at_once(page):
    most = page.run(scripts.decodeCrowd)
    assert 0 < most <= 4


@pytest.mark.parametrize("folder", ["teachable_machine", "mobilenet_v1_025_layers"])
def test_closing_a_layers_model_frees_all_its_tensors(page, data, folder):
    counts = page.run(
        scripts.countTensors,
        folder=folder,
    )
    assert counts == [0, 0, 0]
