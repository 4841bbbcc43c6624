"""Subtitles that can be shipped, as FFmpeg reads them back."""

from io import BytesIO
from itertools import pairwise

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasklib import SpeechResult, SpeechSegment
from tasklib.processing.audio.segments import segments_of
from tests.support.seeded import seeded


def read_back(*segments):
    """Each cue's start and end in milliseconds, and its lines."""
    with av.open(BytesIO(SpeechResult("", list(segments)).to_srt().encode()), format="srt") as file:
        return [(it.pts, it.pts + it.duration, bytes(it).decode().split("\n")) for it in file.demux() if it.size]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a" * 20 + " " + "b" * 21, [["a" * 20 + " " + "b" * 21]]),
        (
            "And so my fellow Americans, ask not what your country can do for you",
            [["And so my fellow Americans,", "ask not what your country can do for you"]],
        ),
        (
            "It was late when Mr. Dashwood came home. He had walked all the way from the station in the rain.",
            [
                ["It was late when Mr. Dashwood came home."],
                ["He had walked all the way", "from the station in the rain."],
            ],
        ),
        ("天" * 30 + "。" + "地" * 30 + "。", [["天" * 30 + "。", "地" * 30 + "。"]]),
        ("x" * 50, [["x" * 42, "x" * 8]]),
    ],
)
def test_text_breaks_at_sentences_then_clauses_then_words(text, expected):
    assert [lines for _, _, lines in read_back(SpeechSegment(0, 7, text))] == expected


def test_a_segment_of_no_length_is_stretched_into_the_pause_after_it():
    assert read_back(SpeechSegment(1, 1, "Oh."), SpeechSegment(1.5, 3, "I see.")) == [
        (1000, 1500, ["Oh."]),
        (1500, 3000, ["I see."]),
    ]


def test_one_with_no_pause_after_it_joins_the_next():
    assert read_back(SpeechSegment(1, 1, "Oh."), SpeechSegment(1, 3, "I see.")) == [(1000, 3000, ["Oh. I see."])]


def test_a_cue_starts_when_its_first_word_does():
    """The first half is said quickly, so even shares of the time would be seconds late."""
    words = [" hurry"] * 13 + [" on,"] + [" slowly"] * 10
    times = [1 + 0.1 * place for place in range(14)] + [2.5 + 0.45 * place for place in range(10)]
    _, (start, _, lines) = read_back(*segments_of(words, times, "".join))
    assert lines[0].startswith("slowly")
    assert start == pytest.approx(2400, abs=150)


WORDS = st.text("ab.,!é天。", min_size=1, max_size=9) | st.text("xy\u0e34", min_size=40, max_size=90)
SEGMENTS = st.tuples(st.sampled_from([0, 0.0004, 0.1, 3]), st.sampled_from([-1, 0, 0.0004, 0.3, 9]), st.lists(WORDS))


@seeded
@given(st.lists(SEGMENTS, max_size=6))
def test_any_cue_is_short_and_seen_and_no_text_is_lost(drawn):
    segments, time = [], 0
    for step, length, words in drawn:
        segments.append(SpeechSegment(time := time + step, time + length, " ".join(words)))
    cues = read_back(*segments, SpeechSegment(time, time, "end"))
    lines = [line for _, _, cue in cues for line in cue]
    assert max(len(cue) for _, _, cue in cues) <= 2
    assert max(map(len, lines)) <= 42
    assert min(end - start for start, end, _ in cues) > 0
    assert all(one[1] <= other[0] for one, other in pairwise(cues))
    assert "".join(lines).replace(" ", "") == "".join(word for *_, words in drawn for word in words) + "end"
