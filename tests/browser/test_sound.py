"""Sound behind the script tag, and in someone else's Pyodide."""

import av
import pytest
from pytest_pyodide import run_in_pyodide

from tests.support import sounds
from tests.support.pages import FIND_FACE
from tests.support.scripts import Scripts
from tests.support.sounds import SPOKEN, said, words

scripts = Scripts(__file__)

YAMNET = f"/data/{sounds.YAMNET}"


@pytest.mark.core
def test_every_form_of_a_sound(warm, data):
    results = warm.run(
        scripts.everyForm,
        yamnet=YAMNET,
        clip="/data/audio/dog_bark.wav",
        count=len(sounds.samples("dog_bark.wav")),
    )
    for result in results:
        sounds.check_yamnet(result, "dog_bark.wav")


def test_what_is_no_sound(warm, site, data, tmp_path):
    with av.open(str(tmp_path / "long.flac"), "w") as container:
        stream = container.add_stream("flac", rate=8000, layout="mono")
        for _ in range(121):
            frame = av.AudioFrame.from_ndarray(sounds.silence(30)[None], format="flt", layout="mono")
            frame.sample_rate = 8000
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    site.routes["/long.flac"] = tmp_path / "long.flac"
    errors = warm.run(
        scripts.unusableSounds,
        yamnet=YAMNET,
    )
    causes = ["not sound in a format", "404", "need their rate", "got Number", "has no end", "longer than 2 hours"]
    assert [cause for cause, error in zip(causes, errors, strict=True) if cause not in str(error)] == []


def test_whisper_on_files_and_a_browsers_own_recording(warm, site, speech, data, tmp_path):
    formats = ["flac", "mp3", "m4a", "ogg"]
    for suffix in formats:
        site.routes[f"/clip.{suffix}"] = sounds.in_stereo(tmp_path / f"clip.{suffix}", sounds.samples(SPOKEN[2]))
    results, aborted = warm.run(
        scripts.transcribeRecording,
        clip=f"/data/audio/{SPOKEN[2]}",
        formats=formats,
    )
    assert [words(result["text"]) for result in results] == [said(SPOKEN[2])] * 5
    assert aborted.startswith("AbortError")


def test_a_microphone_is_followed_and_released(warm, speech, data):
    found = warm.run(
        scripts.followMicrophone,
        clip=f"/data/audio/{SPOKEN[2]}",
        yamnet=YAMNET,
    )
    assert words(found["text"]) == said(SPOKEN[2])
    assert found["classes"].count("Speech") >= 4
    assert found["states"] == ["closed", "closed"]
    assert found["isTrackLive"] is True


def test_a_page_without_sound_fetches_none_of_it(page, site):
    page.run(FIND_FACE)
    assert [path for path in site.requests if "sound" in str(path)] == []


@run_in_pyodide
async def classify_sounds(selenium, site):
    import js

    import tasklib

    model = await tasklib.load("audio-classification", f"{site}/data/models/yamnet.tflite")
    heard = None
    if hasattr(js, "document"):
        microphone = await js.navigator.mediaDevices.getUserMedia(js.JSON.parse('{"audio": true}'))
        heard = []
        async for frame in model.watch(microphone):
            heard.append(frame.time)
            microphone.getTracks()[0].stop()
    return (await model.predict(f"{site}/data/audio/dog_bark.wav")).to_dict(), heard


def test_in_someone_elses_pyodide(python, site, data):
    """A worker has no decoder, but reads WAV."""
    result, heard = classify_sounds(
        python,
        site=site.url,
    )
    sounds.check_yamnet(result, "dog_bark.wav")
    assert heard is None or heard[0] == 0
