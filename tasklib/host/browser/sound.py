"""Sounds as a browser decodes and records them."""

import math
from collections.abc import AsyncGenerator
from io import BytesIO, IOBase
from pathlib import Path
from typing import Any

import js
import numpy as np
from pyodide.ffi import JsProxy

from tasklib.core.errors import BackendError, InputError
from tasklib.core.tensors import Array
from tasklib.host.browser.javascript import import_glue, to_js, translating
from tasklib.host.channels import mono
from tasklib.host.interface import SOUND_FORMS, Sound

_CHUNK = 2**18


async def open_sound(source: Any, rate: int, longest: float) -> Sound:
    if isinstance(source, JsProxy) and hasattr(source, "mono"):  # The script tag's page has decoded it.
        return _decoded(source)
    if isinstance(source, (Path, IOBase)):
        source = _content(source)
    if not isinstance(source, (JsProxy, bytes)):
        raise InputError(f"Expected a sound, got {type(source).__name__}. {SOUND_FORMS}")
    if not hasattr(js, "OfflineAudioContext") and not isinstance(source, JsProxy):
        return _wave(bytes(source))
    with translating(InputError):
        if hasattr(source, "getAudioTracks"):
            microphone = (await import_glue("host/browser/microphone.js")).Microphone.new(source)
            return Sound(_heard(microphone), microphone.sampleRate, math.inf)
        sounds = await import_glue("host/browser/sounds.js")
        return _decoded(
            await sounds.decode(
                to_js(bytes(source)) if isinstance(source, bytes) else source, to_js({"rate": rate, "longest": longest})
            )
        )


def _content(file: Path | IOBase) -> bytes:
    try:
        return file.read_bytes() if isinstance(file, Path) else bytes(file.read())
    except OSError as error:
        raise InputError(f"Could not read {file}: {error.strerror}. Check the path.") from error


def _decoded(sound: Any) -> Sound:
    return Sound(_chunks(sound.mono), sound.sampleRate, sound.seconds)


async def _chunks(samples: Any) -> AsyncGenerator[Array, None]:
    """The whole stays in JavaScript, since Python's memory never shrinks."""
    for start in range(0, samples.length, _CHUNK):
        yield _copied(samples.subarray(start, start + _CHUNK))


async def _heard(microphone: Any) -> AsyncGenerator[Array, None]:
    try:
        with translating(InputError):
            while (samples := await microphone.read()) is not None:
                yield _copied(samples)
    finally:
        microphone.close()


def _copied(samples: Any) -> Array:
    array = np.empty(samples.length, np.float32)
    samples.assign_to(array)
    return array


def _wave(data: bytes) -> Sound:
    import wave

    try:
        with wave.open(BytesIO(data)) as file:
            if file.getsampwidth() != 2:
                raise wave.Error
            channels, rate, content = file.getnchannels(), file.getframerate(), file.readframes(file.getnframes())
    except (wave.Error, EOFError) as error:
        raise BackendError(
            "A browser decodes sound only in a page. In a worker, pass a 16-bit WAV file, or samples with their rate."
        ) from error
    frames = np.frombuffer(content, "<i2", len(content) // (2 * channels) * channels).reshape(-1, channels)

    async def chunks() -> AsyncGenerator[Array, None]:
        for start in range(0, len(frames), _CHUNK):
            yield mono(frames[start : start + _CHUNK].T.astype(np.float32) / 2**15)

    return Sound(chunks(), rate, len(frames) / max(rate, 1))
