"""YAMNet and Whisper on CPython."""

import asyncio
import json
import tracemalloc
from itertools import pairwise

import av
import numpy as np
import pytest

import tasklib
from tasklib import InputError
from tasklib.cli import main
from tasklib.processing.audio import decoder
from tests.support import sounds
from tests.support.sounds import RATE, SPOKEN, said, samples, silence, words
from tools.harness import speech as harness
from tools.harness.exports import converted


@pytest.fixture
async def whisper(speech, publishers, data):
    async with await tasklib.load("speech-recognition") as model:
        yield model


@pytest.fixture
async def yamnet(data):
    async with await tasklib.load("audio-classification", data / sounds.YAMNET) as model:
        yield model


async def test_yamnet_agrees_with_mediapipe(yamnet, data):
    for name in [*SPOKEN, "dog_bark.wav", "rooster.wav"]:
        sounds.check_yamnet((await yamnet.predict(data / "audio" / name)).to_dict(), name)
    overall = await yamnet.predict(data / "audio/dog_bark.wav", max_results=3)
    assert {found.class_name for found in overall.classes} == {"Animal", "Domestic animals, pets", "Dog"}


async def test_a_long_file_is_never_all_in_memory(yamnet, tmp_path):
    path = sounds.in_stereo(tmp_path / "long.wav", np.tile(samples("jfk.wav"), 28))
    steps = []
    tracemalloc.start()
    result = await yamnet.predict(path, on_progress=steps.append)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.segments[-1].end == 308
    assert steps[-1].loaded == 308
    assert steps[-1].total == 308
    assert peak < 308 * RATE * 4 / 3


async def test_the_reference_texts_and_their_times(whisper, data):
    clips = json.loads((data / "audio/clips.json").read_text())
    for name in SPOKEN:
        result = await whisper.predict(data / "audio" / name)
        assert words(result.text) == said(name)
        assert " ".join(segment.text for segment in result.segments) == result.text
        if span := clips[name].get("speech_s"):
            assert [result.segments[0].start, result.segments[-1].end] == pytest.approx(span, abs=0.5)


async def test_every_format_gives_the_same_words(whisper, tmp_path):
    for suffix in sounds.FORMATS:
        path = sounds.in_stereo(tmp_path / f"clip.{suffix}", samples(SPOKEN[2]))
        with path.open("rb") as file:
            assert words((await whisper.predict(file)).text) == said(SPOKEN[2]), suffix


async def test_no_word_is_lost_or_repeated_at_a_windows_edge(whisper):
    """The thirtieth second falls inside a word."""
    names = [SPOKEN[0], SPOKEN[2]] * 3
    result = await whisper.predict((np.concatenate([silence(1), *map(samples, names)]), RATE))
    assert words(result.text) == said(*names)
    assert all(first.start < first.end <= second.start for first, second in pairwise(result.segments))


async def check_what_is_not_speech_gives_no_text(whisper, data):
    noise = np.random.default_rng(0).normal(0, 0.05, 5 * RATE)
    bursts = noise * (np.sin(np.arange(len(noise)) / 3000) > 0)
    made = [silence(40), noise, bursts, harness.hum(20 * RATE) / 10, harness.music(20 * RATE) / 10]
    for sound in [*((it, RATE) for it in made), data / "audio/rooster.ogg", data / "audio/dog_bark.wav"]:
        assert (await whisper.predict(sound)).segments == []
        assert [result async for result in whisper.stream(sound)] == []


async def test_what_is_not_speech_gives_no_text(whisper, data):
    await check_what_is_not_speech_gives_no_text(whisper, data)


@pytest.mark.heavy
async def test_the_thresholds_hold_for_a_larger_whisper(data):
    async with await tasklib.load("speech-recognition", converted("whisper-base")) as base:
        assert words((await base.predict(data / "audio/jfk.wav")).text) == said("jfk.wav")
        await check_what_is_not_speech_gives_no_text(base, data)


@pytest.mark.parametrize("name", ["hum_3", "far_first_26", "count", "music_10", "gap10"])
async def test_every_word_of_the_bare_model_is_there(whisper, speech, name):
    sound = harness.read(f"cases/media/{name}.wav")
    expected = words(harness.BareWhisper(speech).text(sound))
    assert words((await whisper.predict((sound, RATE))).text) == expected
    assert words(" ".join([result.text async for result in whisper.stream((sound, RATE))])) == expected


async def test_a_quiet_voice_after_a_loud_one_which_the_bare_model_skips(whisper):
    sound = np.concatenate([samples(SPOKEN[1]), samples(SPOKEN[2]) / 20])
    assert words((await whisper.predict((sound, RATE))).text) == said(SPOKEN[1], SPOKEN[2])


@pytest.mark.parametrize(("name", "gap"), [("gap10", 12), ("music_10", 10)])
async def test_a_segment_does_not_last_through_a_gap(whisper, data, name, gap):
    first, second = (await whisper.predict(data / f"cases/media/{name}.wav")).segments
    assert [first.start, first.end] == pytest.approx([0.25, 2.77], abs=0.3)
    assert [second.start - gap, second.end - gap] == pytest.approx([3.24, 8.8], abs=0.3)


async def test_a_decoder_that_does_not_tell_its_attention_gives_times_too(whisper, data, monkeypatch):
    monkeypatch.setattr(decoder, "attention_outputs", lambda *_: {})
    first, *_, last = (await whisper.predict(data / "cases/media/gap10.wav")).segments
    assert words(first.text) == said(SPOKEN[1])
    assert [first.start, first.end, last.end] == pytest.approx([0.25, 2.77, 20.8], abs=0.6)


async def test_chunks_give_an_utterance_at_a_time(whisper):
    sound = np.concatenate([silence(2), samples(SPOKEN[2]), silence(2), samples(SPOKEN[0])])
    given = []

    def chunks():
        for chunk in np.array_split(sound, 170):
            given.append(len(chunk))
            yield (chunk * 2**15).astype(np.int16)

    heard = [
        (words(it.result.text), it.time, sum(given) / RATE) async for it in whisper.watch(chunks(), sample_rate=RATE)
    ]
    assert [text for text, _, _ in heard] == [said(SPOKEN[2]), said(SPOKEN[0])]
    assert heard[0][1:] == pytest.approx((2, 8.7), abs=0.6)


async def test_it_can_be_cancelled_and_knows_its_language(whisper, data):
    steps = []

    def stop(progress):
        steps.append(progress.loaded)
        work.cancel()

    work = asyncio.create_task(whisper.predict((np.tile(samples("jfk.wav"), 20), RATE), on_progress=stop))
    with pytest.raises(asyncio.CancelledError):
        await work
    assert steps == [0]
    with pytest.raises(InputError, match="knows only English"):
        await whisper.predict(data / "audio/jfk.wav", language="fr")
    with pytest.raises(InputError, match="has no audio in it"):
        await whisper.predict(data / "images/burger.jpg")


def test_the_command_prints_the_text_and_writes_subtitles(speech, publishers, data, tmp_path, capsys):
    talk = sounds.in_stereo(tmp_path / "talk.mp3", samples("jfk.wav"))
    files = [tmp_path / "talk.srt", tmp_path / "talk.vtt"]
    assert main(["run", "speech-recognition", str(talk), "--srt", str(files[0]), "--vtt", str(files[1])]) == 0
    assert words(capsys.readouterr().out) == said("jfk.wav")
    for file in files:
        with av.open(str(file)) as container:  # FFmpeg reads them back.
            lines = [line for packet in container.demux() for line in bytes(packet).decode().splitlines()]
        assert words(" ".join(lines)) == said("jfk.wav")
        assert max(map(len, lines)) <= 42
