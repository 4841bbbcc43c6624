"""A video element that stands still, is still loading, changes its source or has none that works."""

import numpy as np
import pytest

from tests.support.scripts import Scripts
from tests.support.videos import face_at, write_video

scripts = Scripts(__file__)

pytestmark = pytest.mark.core

RED, BLUE = (pytest.approx(colour, abs=0.1) for colour in ([1, 0, 0], [0, 0, 1]))


@pytest.fixture(autouse=True)
def clip(site, tiny, tmp_path):
    """A second of red, then one of blue."""
    frames = [np.full((48, 64, 3), colour, np.uint8) for colour in [(255, 0, 0)] * 10 + [(0, 0, 255)] * 10]
    site.routes["/clip.webm"] = write_video(tmp_path / "clip.webm", frames)


def test_a_paused_video_gives_its_frame_once_even_if_the_browser_does_not_call_back(warm):
    found = warm.run(scripts.watchPaused)
    assert found == [RED, BLUE]


def test_a_stream_may_begin_while_its_video_loads_or_seeks(warm):
    found = warm.run(scripts.watchWhileLoading)
    assert found == [RED, BLUE] * 5


def test_watch_waits_for_a_first_frame_that_is_not_decoded_yet(warm):
    found = warm.run(scripts.watchUndecoded)
    assert found == RED


def test_objects_in_another_source_get_new_track_ids(warm, site, tmp_path):
    site.routes["/face.webm"] = write_video(tmp_path / "face.webm", [face_at(160)] * 3)
    ids = warm.run(scripts.trackAcrossSources)
    assert len(set(ids)) == 2


@pytest.mark.parametrize("read", ["colours", "firstWatched"])
def test_sources_are_tried_in_turn_and_it_is_an_error_if_none_works(warm, read):
    found, messages = warm.run(scripts.trySources, reader=read)
    assert found == [RED] * 5
    assert [(message[:10], message[-17:]) for message in messages] == [("InputError", "Check its source.")] * 4
