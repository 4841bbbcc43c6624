"""Samples on their way to a network, and Whisper's tokens on their way back, with no real model."""

import asyncio
from itertools import combinations_with_replacement, cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tasklib import InputError, ModelError, SpeechResult, SpeechSegment
from tasklib.core.recipe import SpeechTokens
from tasklib.inputs.resampler import Resampler
from tasklib.processing.audio import mel
from tasklib.processing.audio.alignment import likeliest_path
from tasklib.processing.audio.cutting import Passages, Utterances
from tasklib.processing.audio.segments import segments_of
from tasklib.processing.audio.whisper import read_window, without_loop
from tests.support.fake_engine import FakeEngine, model_on, signature
from tests.support.seeded import seeded

RATES = st.sampled_from([8000, 11_025, 22_050, 44_100, 44_101, 48_000, 96_000])
CUTS = st.lists(st.integers(0, 9000), max_size=6).map(sorted)


def tone(hertz, rate, seconds=0.25):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate).astype(np.float32)


def resampled(samples, rate, cuts=()):
    resampler = Resampler(rate, 16_000)
    return np.concatenate([*map(resampler.add, np.split(samples, cuts)), resampler.finish()])


@settings(seeded, max_examples=60)
@given(RATES, st.integers(50, 3400), CUTS)
def test_a_tone_stays_itself_at_any_rate_and_in_any_chunks(rate, hertz, cuts):
    found = resampled(tone(hertz, rate), rate, cuts)
    assert abs(len(found) - 4000) <= 1
    assert found[100:3900] == pytest.approx(tone(hertz, 16_000)[100:3900], abs=0.01)


def test_what_the_lower_rate_cannot_hold_is_removed():
    assert np.abs(resampled(tone(10_000, 44_100), 44_100)[100:-100]).max() < 0.002


def test_the_spectrum_is_numpys():
    frames = np.random.default_rng(0).normal(size=(7, 400)).astype(np.float32)
    expected = np.abs(np.fft.rfft(frames * np.hanning(401)[:-1])) ** 2
    assert pytest.approx(expected, abs=1e-3) == mel._power(frames).T


def cut(cutter, samples, cuts):
    pieces = [piece for chunk in np.split(samples, cuts) for piece in cutter.add(chunk)]
    return [*pieces, *cutter.finish()]


@settings(seeded, max_examples=40)
@given(st.integers(2100, 2700), CUTS)
def test_passages_hold_each_sample_once_and_end_in_a_pause(pause, cuts):
    sound = np.random.default_rng(0).normal(size=9000).astype(np.float32)
    sound[pause : pause + 300] /= 100
    passages = cut(Passages(3000, 1000), sound, cuts)
    assert np.array_equal(np.concatenate([passage.samples for passage in passages]), sound)
    assert pause < passages[1].start < pause + 300
    assert max(len(passage.samples) for passage in passages) <= 3000


@settings(seeded, max_examples=20)
@given(CUTS)
def test_utterances_hold_each_sample_once_and_end_in_a_long_pause(cuts):
    sound = np.random.default_rng(0).normal(size=9 * 16_000).astype(np.float32) / 100
    for start, end in ((1, 2), (2.9, 3.5), (6, 9)):
        sound[round(start * 16_000) : round(end * 16_000)] *= 50
    first, second = cut(Utterances(480_000, 16_000), sound, [16 * place for place in cuts])
    assert np.array_equal(np.concatenate([first.samples, second.samples]), sound)
    assert 3.5 < second.start / 16_000 < 4.7


def test_a_steady_sound_is_heard_too():
    hum = tone(50, 16_000, seconds=40)
    assert np.array_equal(np.concatenate([it.samples for it in cut(Utterances(480_000, 16_000), hum, [])]), hum)


async def listener():
    """Its two scores are a window's highest sample and its mean size."""
    engine = FakeEngine(signature({"x": (1, 800)}, {"y": (1, 2)}), lambda x: [[[x.max(), np.abs(x).mean()]]])
    return await model_on(engine, "audio-classification", labels=("peak", "mean"), model_rate=8000, activation="none")


HALF = np.full(1600, 0.5, np.float32)
SHORTS = np.full(1600, 2**14, np.int16)


@pytest.mark.parametrize(
    "sound",
    [
        (HALF, 8000),
        (8000, SHORTS),
        (HALF.tolist(), 8000.0),
        (np.stack([2 * HALF, 0 * HALF]), 8000),
        (np.stack([SHORTS, SHORTS], axis=1), np.int64(8000)),
        (np.full(1600, 192, np.uint8), 8000),
        {"array": HALF, "sampling_rate": 8000},
    ],
)
async def test_samples_as_libraries_give_them(sound):
    result = await (await listener()).predict(sound)
    assert [found.score for found in result.classes] == [0.5, 0.5]
    assert [(segment.start, segment.end) for segment in result.segments] == [(0, 0.1), (0.1, 0.2)]


@pytest.mark.parametrize(
    ("sound", "message"),
    [
        (HALF, "need their rate"),
        ((HALF[:0], 8000), "empty"),
        ((HALF, 0), "rate must be"),
        ((HALF, 44.1), "rate must be"),
        ((SHORTS.astype(float), 8000), "from -1 to 1"),
        ((HALF * np.nan, 8000), "from -1 to 1"),
        ((SHORTS.tolist(), 8000), "int64 samples is not known"),
        ((np.zeros((40, 40)), 8000), "is not a sound"),
        ((np.broadcast_to(np.float32(0), 8000 * 7201), 8000), "longer than 2 hours"),
        (b"%PDF-1.7 and so on", "not audio in a known format"),
        (12, "Expected a sound, got int"),
    ],
)
async def test_what_is_no_sound(sound, message):
    with pytest.raises(InputError, match=message):
        await (await listener()).predict(sound)


async def test_a_stream_joins_its_chunks_and_outlives_a_bad_one():
    chunks = [HALF[:500], "missing.wav", HALF[:1000]]
    frames = [frame async for frame in (await listener()).watch(chunks, sample_rate=8000, on_error="return")]
    assert isinstance(frames[0].result, InputError)
    assert [(frame.time, frame.result.segments[0].end) for frame in frames[1:]] == [(0, 0.1), (0.1, 0.1875)]


async def test_a_classifier_that_does_not_say_its_rate_is_asked_for_it():
    engine = FakeEngine(signature({"x": (1, 800)}, {"y": (1, 2)}), None)
    with pytest.raises(ModelError, match="`model_rate`"):
        await model_on(engine, "audio-classification", labels=("a", "b"))


class Babbler:
    """A decoder that never ends. Its words are the ids below 500."""

    attention = None

    def __init__(self, words):
        self._words = cycle(words)

    async def step(self, _):
        logits = np.full(2005, -20, np.float32)
        logits[next(self._words)] = 20
        return logits

    async def steps(self, _):
        return np.zeros(2005, np.float32), await self.step(None)


@pytest.mark.parametrize(("seconds", "count"), [(30, 224), (2, 60)])
def test_a_loop_cannot_run_away(seconds, count):
    reading = asyncio.run(read_window(Babbler([1, 2, 3]), SpeechTokens(501, 500, 503, (), None, {}), [], seconds, None))
    assert len(reading.ids) == count
    assert not reading.is_finished


@pytest.mark.parametrize(
    ("ids", "kept"),
    [([9, 9, 8, *[7] * 40], [9, 9, 8, 7]), ([9, *[1, 2, 3] * 9, 1], [9, 1, 2, 3]), ([1, 2, 1, 2], [1, 2, 1, 2])],
)
def test_one_round_of_a_loop_is_kept(ids, kept):
    assert without_loop(ids) == kept


@settings(seeded, max_examples=30)
@given(st.integers(1, 4), st.integers(1, 5), st.integers(0, 1000))
def test_the_alignment_is_the_best_of_all_that_keep_their_order(rows, columns, seed):
    scores = np.random.default_rng(seed).normal(size=(rows, columns))
    paths = combinations_with_replacement(range(columns), rows)
    assert tuple(likeliest_path(scores)) == max(paths, key=lambda path: scores[range(rows), path].sum())


@pytest.mark.parametrize(
    ("timed", "texts"),
    [
        (
            {" Mr": 0, ".": 0.5, " Li": 0.6, " left": 1, "!": 9, ' "': 9, "Why": 9.1, '?"': 9.5},
            [" Mr. Li left!", ' "Why?"'],
        ),
        ({" so": 0, " then": 4}, [" so", " then"]),
        ({b"\xe4\xbd": 0, b"\xa0": 0.1, "\u3002": 1, "\u597d": 1}, ["\u4f60\u3002", "\u597d"]),
        ({" .": 0}, []),
    ],
)
def test_segments_end_with_sentences_and_pauses(timed, texts):
    spellings = [piece if isinstance(piece, bytes) else piece.encode() for piece in timed]
    found = segments_of(spellings, list(timed.values()), lambda ids: b"".join(ids).decode(errors="replace"))
    assert [segment.text for segment in found] == texts


def test_subtitles():
    result = SpeechResult("", [SpeechSegment(0, 59.9996, "a <b> &\n\n---> c"), SpeechSegment(3600.5, 3661.25, "é")])
    assert (
        result.to_srt() == "1\n00:00:00,000 --> 00:01:00,000\na <b> & -> c\n\n2\n01:00:00,500 --> 01:01:01,250\né\n\n"
    )
    assert result.to_vtt().startswith(
        "WEBVTT\n\n00:00:00.000 --> 00:01:00.000\na &lt;b&gt; &amp; ---&gt; c\n\n01:00:00.500"
    )
