"""The published clips of speech under hard conditions, and Whisper run bare on them, with none of tasklib."""

import json
import re
import wave
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from tasklib.core.tensors import Array
from tools.harness.loopback import DATA

RATE = 16_000


def read(name: str) -> Array:
    with wave.open(str(DATA / name)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 2**15


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower().replace("mr.", "mister"))


def word_errors(said: list[str], found: list[str]) -> int:
    """Count the words that were lost, added or changed."""
    distances = list(range(len(found) + 1))
    for row, word in enumerate(said, 1):
        diagonal, distances[0] = distances[0], row
        for column, other in enumerate(found, 1):
            best = min(distances[column] + 1, distances[column - 1] + 1, diagonal + (word != other))
            diagonal, distances[column] = distances[column], best
    return distances[-1]


def hum(count: int) -> Array:
    turns = 2 * np.pi * 50 * np.arange(count) / RATE
    return np.asarray(np.sin(turns) + np.sin(2 * turns) / 4 + np.sin(3 * turns) / 9)


def noise(count: int) -> Array:
    return np.random.default_rng(count).normal(size=count)


def music(count: int) -> Array:
    """Plucked chords, four to the second."""
    time, scale = np.arange(RATE // 4) / RATE, np.array([0, 2, 4, 7, 9, 12, 14, 16])
    chords = 220 * 2 ** (np.random.default_rng(0).choice(scale, (count // len(time) + 1, 3, 1, 1)) / 12)
    harmonics = np.arange(1, 6)[:, np.newaxis]
    notes = (np.sin(2 * np.pi * chords * harmonics * time) / harmonics**2).sum(axis=(1, 2)) * np.exp(-8 * time)
    return np.asarray(notes.ravel()[:count])


def _at_level(sound: Array, other: Array, decibels: float) -> Array:
    return np.asarray(sound * other.std() / sound.std() * 10 ** (decibels / 20))


def _under(background: Callable[[int], Array], decibels: float) -> Callable[[Array, Array], list[Array]]:
    return lambda one, _: [one + _at_level(background(len(one)), one, decibels)]


def _with_bang(one: Array) -> Array:
    bang = np.pad(noise(2000) * np.exp(-np.arange(2000) / 300), (RATE, len(one) - RATE - 2000))
    return np.asarray((one / 30 + bang).clip(-1, 1))


CONDITIONS: dict[str, Callable[[Array, Array], list[Array]]] = {
    "Clean": lambda one, _: [one],
    "Hum, 3 dB louder": _under(hum, 3),
    "Hum, 15 dB louder": _under(hum, 15),
    "Noise, 15 dB quieter": _under(noise, -15),
    "Noise, 5 dB quieter": _under(noise, -5),
    "Music, 10 dB quieter": _under(music, -10),
    "Music, as loud": _under(music, 0),
    "A bang in quiet speech": lambda one, _: [_with_bang(one)],
    "40 dB quieter": lambda one, _: [one / 100],
    "A voice 26 dB quieter first": lambda one, other: [_at_level(one, other, -26), other],
    "A voice 26 dB quieter last": lambda one, other: [one, _at_level(other, one, -26)],
    "Music between two": lambda one, other: [one, _at_level(music(10 * RATE), one, 0), other],
    "Silence between two": lambda one, other: [one, _at_level(noise(10 * RATE), one, -40), other],
}
"""Each gives the parts of a recording from a clip. If they are several, they hold a second clip too."""


def recordings(condition: str) -> Iterator[tuple[Array, list[str]]]:
    """Yield samples and the words that their publishers give."""
    clips = json.loads((DATA / "audio/clips.json").read_text())
    spoken = [
        (read(f"audio/{name}"), words(clip["transcript"])) for name, clip in clips.items() if "transcript" in clip
    ]
    for (one, first), (other, second) in zip(spoken, [*spoken[1:], spoken[0]], strict=True):
        parts = CONDITIONS[condition](one, other)
        yield np.concatenate(parts).astype(np.float32), first + second if len(parts) > 1 else first


class BareWhisper:
    """Greedy decoding of one window by Optimum's export, as its generation_config.json asks."""

    def __init__(self, folder: Path) -> None:
        self._encoder = onnxruntime.InferenceSession(folder / "onnx/encoder_model_quantized.onnx")
        self._decoder = onnxruntime.InferenceSession(folder / "onnx/decoder_model_merged_quantized.onnx")
        self._settings = json.loads((folder / "generation_config.json").read_text())
        # Slaney's scale is linear up to mel 15, which is 1 kHz.
        mels = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), 82)
        edges = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
        triangles = [np.interp(np.arange(201) * 40, edges[band : band + 3], [0, 1, 0]) for band in range(80)]
        self._filters = np.array(triangles) * 2 / (edges[2:] - edges[:-2])[:, np.newaxis]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def text(self, samples: Array) -> str:
        settings = self._settings
        [sound] = self._encoder.run(["last_hidden_state"], {"input_features": self._features(samples)})
        names = [spec.name for spec in self._decoder.get_inputs() if spec.name.startswith("past")]
        past = dict.fromkeys(names, np.zeros((1, 6, 0, 64), np.float32))
        wanted = ["logits", *(name.replace("past_key_values", "present") for name in names)]
        fed, ids = [settings["decoder_start_token_id"], settings["no_timestamps_token_id"]], list[int]()
        while len(ids) < 224 and fed != [settings["eos_token_id"]]:
            inputs = {"input_ids": [fed], "encoder_hidden_states": sound, "use_cache_branch": [bool(ids)]}
            logits, *present = self._decoder.run(wanted, inputs | past)
            past |= {name: it for name, it in zip(names, present, strict=True) if not ids or ".decoder." in name}
            logits[0, -1, settings["suppress_tokens"] + ([] if ids else settings["begin_suppress_tokens"])] = -np.inf
            fed = [int(logits[0, -1].argmax())]
            ids += fed
        return str(self._tokenizer.decode(ids))

    def _features(self, samples: Array) -> Array:
        padded = np.pad(np.pad(samples, (0, 30 * RATE - len(samples))), 200, "reflect")
        frames = np.lib.stride_tricks.sliding_window_view(padded, 400)[::160][:3000]
        power = np.abs(np.fft.rfft(frames * np.hanning(401)[:-1])) ** 2
        logarithm = np.log10(np.maximum(self._filters @ power.T, 1e-10))
        return np.asarray((np.maximum(logarithm, logarithm.max() - 8)[np.newaxis] + 4) / 4, np.float32)
