"""Running an encoder once and its decoder a token at a time, with all that passes between runs left in the engine."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tasklib.core.errors import ModelError
from tasklib.core.tensors import DTYPES, Array
from tasklib.processing.activation import check_numbers
from tasklib.processing.network import HoldingNetwork, wrong_task_error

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
    """The state of reading one window. `heads` are the layers and heads whose cross-attention is wanted."""

    def __init__(self, encoder: HoldingNetwork, decoder: HoldingNetwork, heads: Sequence[tuple[int, int]] = ()) -> None:
        self.attention: Array | None = None
        """Where in the window the last step listened, for each 20 ms, if the decoder tells that."""
        self._encoder, self._decoder = encoder, decoder
        self._specs = {spec.name: spec for spec in decoder.signature.inputs}
        self._heads = attention_outputs(decoder, heads)
        self._sound: dict[str, Any] = {}
        self._cache: dict[str, Any] = {}
        self.rewind()

    async def hear(self, spectrogram: Array) -> None:
        feeding = _feeding(self._encoder, list(self._specs))
        features = spectrogram[np.newaxis].astype(DTYPES[self._encoder.signature.inputs[0].datatype])
        _, held = await self._encoder.run_holding([features], [], list(feeding.values()))
        self._sound = dict(zip(feeding, held, strict=True))

    def rewind(self) -> None:
        """Forget the tokens so far, to read the same sound again."""
        for output in self._cache.values():
            output.release()
        self._cache = {}
        self._carried = _feeding(self._decoder, list(self._specs))

    async def steps(self, ids: Sequence[int]) -> Sequence[Array]:
        """Return the logits after each token. Optimum's decoder takes all of its first tokens at once."""
        if not self._cache and (self._specs[_TOKEN].shape or ())[1:] == (-1,):
            return list(await self._run(ids))
        return [await self.step(token) for token in ids]

    async def step(self, token: int) -> Array:
        """Return the logits of the token that follows."""
        return np.asarray((await self._run([token]))[-1])

    async def _run(self, ids: Sequence[int]) -> Array:
        inputs = [self._cache.get(name) or self._sound.get(name) or self._plain(name, ids) for name in self._specs]
        wanted, kept = [0, *self._heads], list(self._carried.values())
        (logits, *layers), held = await self._decoder.run_holding(inputs, wanted, kept)
        for name, output in zip(self._carried, held, strict=True):
            if name in self._cache:
                self._cache[name].release()
            self._cache[name] = output
        # What it made of the sound stays the same, and is empty in later steps.
        self._carried = {name: index for name, index in self._carried.items() if ".encoder." not in name}
        if layers:
            rows = [layer[0, heads, -1] for layer, heads in zip(layers, self._heads.values(), strict=True)]
            self.attention = np.concatenate(rows).mean(axis=0, dtype=np.float32)
        return check_numbers(logits[0].astype(np.float32, copy=False))

    def _plain(self, name: str, ids: Sequence[int]) -> Array:
        spec = self._specs[name]
        if name == _TOKEN:
            return np.array([ids], DTYPES[spec.datatype])
        if name == _HAS_CACHE:
            return np.array([bool(self._cache)])
        _, heads, _, width = spec.shape or ()
        return np.zeros((1, heads, 0, width), DTYPES[spec.datatype])

    def close(self) -> None:
        for output in (*self._sound.values(), *self._cache.values()):
            output.release()


def attention_outputs(decoder: HoldingNetwork, heads: Sequence[tuple[int, int]]) -> dict[int, list[int]]:
    """Return the heads to read of each output, by its index."""
    indices = {spec.name: index for index, spec in enumerate(decoder.signature.outputs)}
    outputs: dict[int, list[int]] = {}
    for layer, head in heads:
        if index := indices.get(f"cross_attentions.{layer}"):
            outputs.setdefault(index, []).append(head)
    return outputs
