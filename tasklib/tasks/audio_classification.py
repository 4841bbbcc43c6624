"""Audio classification: what is this a sound of?"""

import math
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from typing import Any

import numpy as np

from tasklib.core.tensors import DTYPES, Array
from tasklib.host.interface import OnProgress
from tasklib.inputs.sounds import Recording, open_sound
from tasklib.processing.audio.cutting import Piece, Windows, pieces
from tasklib.processing.network import wrong_task_error
from tasklib.processing.scores import CHOICE_DEFAULTS, choose, class_count, class_scores, prepare_classifier
from tasklib.results import AudioClassificationResult, AudioSegment, Category
from tasklib.tasks.pipeline import Hearing, Part, Pipeline

_SHORTEST_WINDOW = 512


class AudioClassifier(Pipeline[AudioClassificationResult]):
    INPUTS = {"audio": "sound"}
    LOAD_OPTIONS = ("labels", "model_rate", "activation")
    # An hour has thousands of segments, and YAMNet has 521 classes for each.
    DEFAULTS = {**CHOICE_DEFAULTS, "max_results": 5, "sample_rate": None, "on_progress": None}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        signature = self.main.signature
        self._input, *others = signature.inputs
        *batch, length = self._input.shape or (-1,)
        takes_samples = self._input.datatype.startswith("FP") and set(batch) <= {1, -1} and length >= _SHORTEST_WINDOW
        if others or not takes_samples or class_count(signature) is None:
            raise wrong_task_error(signature, "a fixed number of samples as its input, and a score for each class")
        self.recipe.require("labels", "model_rate")
        self._rate = self.recipe.sound.model_rate or 0
        self._channels = self.recipe.sound.channel_count or 1
        self._shape = (*[1] * len(batch), length)
        self._window = length // self._channels

    async def prepare(self) -> None:
        self.recipe = await prepare_classifier(self.recipe, self.main.signature, self._probe_scores)

    async def _probe_scores(self) -> AsyncIterator[Array]:
        steps = np.arange(self._window)
        for samples in (0 * steps, np.sin(steps / 6) / 2, np.sin(steps**2.0) / 2):  # Silence, a tone and noise.
            yield (await self._run(samples)).ravel()

    async def predict(
        self, audio: object, *, sample_rate: int | None, on_progress: OnProgress | None, **choice: Any
    ) -> AudioClassificationResult:
        recording = Recording(await open_sound(audio, self._rate, sample_rate), self._rate, on_progress)
        segments, total, count = [], np.zeros(len(self.labels)), 0
        async with aclosing(pieces(recording.chunks(), Windows(self._window))) as windows:
            async for window in windows:
                scores = class_scores(await self._run(window.samples), self.recipe)
                segments.append(self._segment(window, scores, choice))
                total += scores * len(window.samples)
                count += len(window.samples)
                recording.report(count)
        recording.report(math.inf)
        return AudioClassificationResult(self._classes(total / max(count, 1), choice), segments)

    def start_hearing(self) -> Hearing[AudioClassificationResult]:
        return Hearing(Windows(self._window), self._predict_window)

    async def _predict_window(self, window: Piece, **choice: Any) -> AudioClassificationResult:
        segment = self._segment(window, class_scores(await self._run(window.samples), self.recipe), choice)
        return AudioClassificationResult(segment.classes, [segment])

    async def _run(self, samples: Array) -> Array:
        values = np.zeros(self._shape, DTYPES[self._input.datatype])
        values.ravel()[: len(samples) * self._channels] = samples.repeat(self._channels)
        [raw] = await self.main.run([values], wanted=[0])
        return raw

    def _segment(self, window: Piece, scores: Array, choice: Mapping[str, Any]) -> AudioSegment:
        start, end = window.start / self._rate, (window.start + len(window.samples)) / self._rate
        return AudioSegment(start, end, self._classes(scores, choice))

    def _classes(self, scores: Array, choice: Mapping[str, Any]) -> list[Category]:
        return choose(scores, self.labels, **choice).classes


PIPELINE = AudioClassifier
