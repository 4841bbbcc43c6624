"""The published clips, what is in them, and copies of them in other formats."""

import json
import re

import av
import numpy as np
import pytest

from tools.harness.loopback import DATA
from tools.harness.speech import RATE, read

SPOKEN = ["austen_0870.wav", "austen_0880.wav", "austen_0920.wav", "jfk.wav"]
YAMNET = "models/yamnet.tflite"
FORMATS = {
    "wav": ("pcm_s24le", 44_100),
    "flac": ("flac", 96_000),
    "ogg": ("libopus", 48_000),
    "mp3": ("mp3", 22_050),
    "m4a": ("aac", 44_100),
    "webm": ("libopus", 48_000),
}


def samples(name):
    return read(f"audio/{name}")


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def words(text):
    return re.findall(r"\w+", text.lower())


def said(*names):
    """The words that Transformers.js gives for each clip."""
    reference = json.loads((DATA / "audio/expected_whisper.json").read_text())["quantized"]
    return [word for name in names for word in words(reference[name]["text"])]


def in_stereo(path, mono):
    """Write with FFmpeg, in the format that the suffix names. The left channel is silent."""
    codec, rate = FORMATS[path.suffix[1:]]
    frame = av.AudioFrame.from_ndarray(np.stack([0 * mono, mono]), format="fltp", layout="stereo")
    frame.sample_rate = RATE
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout="stereo")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def check_yamnet(result, name):
    """Compare with what MediaPipe's wheel gives."""
    expected = json.loads((DATA / "audio/expected_yamnet.json").read_text())[name]
    assert [round(1000 * segment["start"]) for segment in result["segments"]] == [it["ms"] for it in expected]
    for segment, window in zip(result["segments"], expected, strict=True):
        scores = {found["className"]: found["score"] for found in segment["classes"]}
        for _, label, score in window["top"][:2]:
            assert scores.get(label, 0) == pytest.approx(score, abs=0.01), (window["ms"], label)
