"""Running an encoder once and its decoder a token at a time, with all that passes between runs left in the engine."""

from typing import Any

import numpy as np

from tasklib.errors import ModelError
from tasklib.processing.activation import check_numbers
from tasklib.processing.network import HoldingNetwork, wrong_task_error
from tasklib.tensors import DTYPES, Array

_TOKEN, _SOUND, _HAS_CACHE, _PAST = "input_ids", "encoder_hidden_states", "use_cache_branch", "past_key_values."


def check_networks(encoder: HoldingNetwork, decoder: HoldingNetwork) -> None:
    """Accept Optimum's merged decoder, and that of `tasklib convert`, whose encoder fills its part of the cache."""
    if len(encoder.signature.inputs) != 1 or len(encoder.signature.inputs[0].shape or ()) != 3:
        raise wrong_task_error(encoder.signature, "an encoder that takes a spectrogram")
    inputs = [spec.name for spec in decoder.signature.inputs]
    fed = {*_feeding(encoder, inputs), *_feeding(decoder, inputs), _TOKEN, _HAS_CACHE}
    has_cache = any(name.startswith(_PAST) for name in inputs)
    if not has_cache or not fed.issuperset(inputs) or decoder.signature.outputs[0].name != "logits":
        raise ModelError(
            "its decoder keeps no cache, or not in a known way. Use a folder that has onnx/decoder_model_merged.onnx, "
            "or make one with: tasklib convert."
        )


def _feeding(network: HoldingNetwork, inputs: list[str]) -> dict[str, int]:
    """Return, for each input of the decoder that one of a network's outputs feeds, that output's index."""
    names = [
        _SOUND if spec.name == "last_hidden_state" else spec.name.replace("present.", _PAST)
        for spec in network.signature.outputs
    ]
    return {name: index for index, name in enumerate(names) if name in inputs}


class Decoding:
    """The state of reading one window."""

    def __init__(self, encoder: HoldingNetwork, decoder: HoldingNetwork) -> None:
        self._encoder, self._decoder = encoder, decoder
        self._specs = {spec.name: spec for spec in decoder.signature.inputs}
        self._carried = _feeding(decoder, list(self._specs))
        self._held: dict[str, Any] = {}
        self._has_stepped = False

    async def hear(self, spectrogram: Array) -> None:
        feeding = _feeding(self._encoder, list(self._specs))
        features = spectrogram[np.newaxis].astype(DTYPES[self._encoder.signature.inputs[0].datatype])
        _, held = await self._encoder.run_holding([features], [], list(feeding.values()))
        self._held = dict(zip(feeding, held, strict=True))

    async def step(self, token: int) -> Array:
        """Return the logits of the token that follows."""
        inputs = [self._held.get(name) or self._plain(name, token) for name in self._specs]
        [logits], held = await self._decoder.run_holding(inputs, [0], list(self._carried.values()))
        for name, output in zip(self._carried, held, strict=True):
            if name in self._held:
                self._held[name].release()
            self._held[name] = output
        if not self._has_stepped:  # What it made of the sound stays the same, and is empty in later steps.
            self._carried = {name: index for name, index in self._carried.items() if ".encoder." not in name}
            self._has_stepped = True
        return check_numbers(logits[0, -1].astype(np.float32, copy=False))

    def _plain(self, name: str, token: int) -> Array:
        spec = self._specs[name]
        if name == _TOKEN:
            return np.array([[token]], DTYPES[spec.datatype])
        if name == _HAS_CACHE:
            return np.array([self._has_stepped])
        _, heads, _, width = spec.shape or ()
        return np.zeros((1, heads, 0, width), DTYPES[spec.datatype])

    def close(self) -> None:
        for output in self._held.values():
            output.release()
