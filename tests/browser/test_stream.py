"""`stream` on a camera and a video, and `draw`."""

from tests.support import goldens
from tests.support.scripts import Scripts

scripts = Scripts(__file__)


def test_a_camera_is_followed_until_a_break_an_abort_or_its_end(warm_page):
    counts = warm_page.run(scripts.followCamera)
    assert counts == [5, 5, 5]


def test_a_video_is_followed_through_a_pause_and_a_seek_and_late_frames_are_dropped(warm_page):
    faces, while_paused = warm_page.run(scripts.followRecording)
    assert [count for at, count in enumerate(faces) if faces[at - 1 : at] != [count]] == [0, 1, 0, 1]
    assert while_paused <= 2
    assert len(faces) < 45


def test_draw(warm_page):
    sizes, changed, message = warm_page.run(scripts.draw)
    assert sizes == [512, 512]
    assert changed == [True, False, True]
    assert message[:10] == "InputError"


def test_a_bad_input_among_good_ones(warm, data):
    found = warm.run(
        scripts.streamWithBadInput,
        pictures=f"/data/{goldens.MOBILENET}",
        texts=f"/data/{goldens.REVIEWS}",
    )
    for row, right in zip(found, ["cheeseburger", "Negative"], strict=True):
        names = [right, "error", "error", right]
        assert row == [names, names, {"file": "inputs", "loaded": 4, "total": 4}, "inputs[1]:", True]
