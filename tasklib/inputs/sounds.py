"""Everything that a caller may pass as a sound, brought to mono samples at a model's rate."""

import math
import os
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from numbers import Real
from typing import Any

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.tensors import Array, format_shape
from tasklib.host import host
from tasklib.host.channels import check_rate, mono
from tasklib.host.interface import OnProgress, Progress, Sound
from tasklib.inputs import files
from tasklib.inputs.resampler import Resampler

LONGEST_SECONDS = 2 * 3600
_MOST_CHANNELS = 8
_LOUDEST = 16
"""A mix may overshoot 1 a little, but not this far."""
_CHUNK = 2**18
_FULL_SCALE = {"int16": 2**15, "int32": 2**31, "int8": 2**7, "uint8": 2**7}
_SAMPLE_KEYS = ("samples", "array", "raw")
_RATE_KEYS = ("sample_rate", "sampleRate", "sampling_rate")
"""Beside our own, these are the spellings of `datasets` and `transformers`."""


def is_one_sound(source: object) -> bool:
    """Tell a whole sound from an iterable of its chunks."""
    is_file = isinstance(source, (str, bytes, bytearray, memoryview, os.PathLike)) or files.is_open_file(source)
    is_iterable = hasattr(source, "__iter__") or hasattr(source, "__aiter__")
    return is_file or not is_iterable or _samples_and_rate(source) is not None


async def open_sound(source: object, rate: int, given_rate: int | None) -> Sound:
    """A file is decoded at `rate` where the host can do that. `given_rate` is that of samples that come without one."""
    pair = _samples_and_rate(source)
    if pair is None:
        sound = await host.open_sound(await files.as_media(source), rate, LONGEST_SECONDS)
    else:
        sound = _from_samples(pair[0], given_rate if pair[1] is None else pair[1])
    check_rate(sound.rate)
    return sound


class Recording:
    """A sound that has an end, read a chunk at a time, so that it is never all in memory."""

    def __init__(self, sound: Sound, rate: int, on_progress: OnProgress | None) -> None:
        if sound.seconds == math.inf:
            raise InputError("A microphone has no end, so follow it with `stream` or `watch`.")
        _check_length(sound.seconds or 0)
        self._sound, self._rate, self._on_progress = sound, rate, on_progress
        self._seconds = sound.seconds

    async def chunks(self) -> AsyncGenerator[Array, None]:
        resampler, count = Resampler(self._sound.rate, self._rate), 0
        async with aclosing(self._sound.chunks) as chunks:
            async for chunk in chunks:
                count += len(chunk)
                _check_length(count / self._sound.rate)
                yield resampler.add(chunk)
        if not count:
            raise InputError("The sound is empty.")
        self._seconds = count / self._sound.rate
        yield resampler.finish()

    def report(self, count: float) -> None:
        """Say that this many of the samples that `chunks` gave are done."""
        if self._on_progress:
            total = math.ceil(self._seconds) if self._seconds else None
            self._on_progress(Progress("seconds", int(min(count / self._rate, total or math.inf)), total))


def _check_length(seconds: float) -> None:
    if seconds > LONGEST_SECONDS:
        raise InputError(f"The sound is longer than {LONGEST_SECONDS // 3600} hours. Split it, or pass it to `stream`.")


def _samples_and_rate(source: Any) -> tuple[Any, Any] | None:
    if isinstance(source, np.ndarray):
        return source, None
    if isinstance(source, Mapping):
        samples = next((source[key] for key in _SAMPLE_KEYS if key in source), None)
        return samples, next((source[key] for key in _RATE_KEYS if key in source), None)
    if isinstance(source, (tuple, list)) and len(source) == 2:
        first, second = source
        # soundfile and librosa give the samples first, and scipy and Gradio the rate.
        if isinstance(first, Real) != isinstance(second, Real):
            return (second, first) if isinstance(first, Real) else (first, second)
    return None


def _from_samples(given: Any, rate: Any) -> Sound:
    if not isinstance(rate, Real):
        raise InputError("Samples need their rate. Pass `sample_rate`, or pass them as a pair with it.")
    try:
        samples = np.asarray(given)
    except ValueError as error:
        raise InputError("The channels of the samples differ in length.") from error
    if samples.dtype.kind != "f" and samples.dtype.name not in _FULL_SCALE:
        raise InputError(f"The range of {samples.dtype} samples is not known. Pass floats from -1 to 1, or int16.")
    frames = samples[:, np.newaxis] if samples.ndim == 1 else samples
    if frames.ndim != 2 or min(frames.shape) > _MOST_CHANNELS:
        shape = format_shape(samples.shape)
        raise InputError(f"An array of shape {shape} is not a sound. Pass N samples, N x channels or channels x N.")
    if samples.ndim == 2 and 0 < frames.shape[0] < frames.shape[1]:
        frames = frames.T
    hertz: Any = int(float(rate)) if float(rate).is_integer() else rate
    return Sound(_mono_chunks(frames), hertz, len(frames) / hertz if hertz else 0)


async def _mono_chunks(frames: Array) -> AsyncGenerator[Array, None]:
    for start in range(0, len(frames) if frames.size else 0, _CHUNK):
        channels = frames[start : start + _CHUNK].T.astype(np.float32)
        if frames.dtype == np.uint8:
            channels -= 128
        channels /= _FULL_SCALE.get(frames.dtype.name, 1)
        if not np.abs(channels).max() <= _LOUDEST:
            raise InputError("Float samples must be numbers from -1 to 1. Divide those of a 16-bit sound by 32768.")
        yield mono(channels)
