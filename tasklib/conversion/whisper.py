"""Exports Whisper as an encoder, and a decoder that takes one token and its cache. It also checks that export."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

import tasklib
from tasklib.api.model import runner_of
from tasklib.conversion import export
from tasklib.conversion.checkpoint import Checkpoint
from tasklib.core.enums import Task
from tasklib.core.tensors import Array
from tasklib.processing.activation import softmax
from tasklib.processing.audio.decoder import Decoding
from tasklib.processing.audio.mel import RATE, log_mel

_PROBE_TEXT = " The lighthouse on Gull Rock was built in 1874 from grey granite."


class _Encoder(torch.nn.Module):  # type: ignore[misc]
    """It gives each decoder layer's keys and values of the sound, so that all of the decoder's steps are alike."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model.model

    def forward(self, tensors: list[Any]) -> list[Any]:
        sound = self.model.encoder(tensors[0]).last_hidden_state
        return [part for layer in self.model.decoder.layers for part in _keys_and_values(layer.encoder_attn, sound)]


class _Decoder(torch.nn.Module):  # type: ignore[misc]
    """The decoder of `transformers`, on plain tensors. Its own cache is an object that cannot be exported."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.decoder, self.head = model.model.decoder, model.proj_out

    def forward(self, tensors: list[Any]) -> list[Any]:
        token, *cache = tensors
        own, heard = cache[: len(cache) // 2], cache[len(cache) // 2 :]
        place = torch.full((1,), own[0].shape[2], dtype=torch.long)
        state = self.decoder.embed_tokens(token) + self.decoder.embed_positions.weight[place]
        present, attentions = [], []
        for index, layer in enumerate(self.decoder.layers):
            pair = slice(2 * index, 2 * index + 2)
            normed = layer.self_attn_layer_norm(state)
            new = _keys_and_values(layer.self_attn, normed)
            present += [torch.cat(parts, dim=2) for parts in zip(own[pair], new, strict=True)]
            state = state + _attend(layer.self_attn, normed, *present[pair])[0]
            change, weights = _attend(layer.encoder_attn, layer.encoder_attn_layer_norm(state), *heard[pair])
            state = state + change
            attentions.append(weights)
            state = state + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(state))))
        return [self.head(self.decoder.layer_norm(state)), *present, *attentions]


def _in_heads(attention: Any, vectors: Any) -> Any:
    return vectors.view(1, -1, attention.num_heads, attention.head_dim).transpose(1, 2)


def _keys_and_values(attention: Any, vectors: Any) -> list[Any]:
    return [_in_heads(attention, project(vectors)) for project in (attention.k_proj, attention.v_proj)]


def _attend(attention: Any, state: Any, keys: Any, values: Any) -> tuple[Any, Any]:
    query = _in_heads(attention, attention.q_proj(state) * attention.scaling)
    # This way round, it is the one query that is turned, and not all the keys.
    weights = (keys @ query.transpose(2, 3)).transpose(2, 3).softmax(-1)
    return attention.out_proj((weights @ values).reshape(1, 1, -1)), weights


def to_onnx(checkpoint: Checkpoint, folder: Path) -> list[Path]:
    config, encoder = checkpoint.model.config, _Encoder(checkpoint.model)

    def names(tense: str, side: str) -> list[str]:
        return [f"{tense}.{layer}.{side}.{part}" for layer in range(config.decoder_layers) for part in ("key", "value")]

    features = torch.zeros(1, config.num_mel_bins, 2 * config.max_source_positions)
    with torch.no_grad():
        heard = encoder([features])
    own = {name: heard[0][:, :, :3].clone() for name in names("past_key_values", "decoder")}
    inputs = {
        "input_ids": torch.zeros(1, 1, dtype=torch.long),
        **own,
        **dict(zip(names("past_key_values", "encoder"), heard, strict=True)),
    }
    sizes = [{2: torch.export.Dim.DYNAMIC} if name in own else {} for name in inputs]
    paths = [folder / "encoder_model.onnx", folder / "decoder_model.onnx"]
    export.write(encoder, {"input_features": features}, [{}], names("present", "encoder"), paths[0])
    attentions = [f"cross_attentions.{layer}" for layer in range(config.decoder_layers)]  # They tell each word's time.
    outputs = ["logits", *names("present", "decoder"), *attentions]
    export.write(_Decoder(checkpoint.model), inputs, sizes, outputs, paths[1])
    return paths


def _probe(checkpoint: Checkpoint) -> tuple[Array, list[int]]:
    """Return a few rising hums, and tokens that are forced on the decoder."""
    seconds = np.arange(3 * RATE) / RATE
    hums = sum(np.sin(2 * np.pi * harmonic * (120 + 20 * seconds) * seconds) / harmonic for harmonic in range(1, 20))
    samples = (0.1 * hums * np.sin(2 * np.pi * seconds) ** 2).astype(np.float32)
    return samples, checkpoint.processor.tokenizer(_PROBE_TEXT).input_ids[:-1]


async def deviation(checkpoint: Checkpoint, folder: Path) -> float:
    """Return the largest difference of any token's probability, at any step, from what tasklib gets from `folder`."""
    samples, tokens = _probe(checkpoint)
    features = checkpoint.processor.feature_extractor(samples, sampling_rate=RATE, return_tensors="pt").input_features
    with torch.no_grad():
        wanted = checkpoint.model(features, decoder_input_ids=torch.tensor([tokens])).logits[0].softmax(-1).numpy()
    async with await tasklib.load(Task.SPEECH_RECOGNITION, folder) as model:
        pipeline = runner_of(model).pipeline
        decoding = Decoding(pipeline.main, pipeline.parts["decoder"])
        await decoding.hear(log_mel(samples, features.shape[1]))
        found = [softmax(await decoding.step(token)) for token in tokens]
    return float(np.abs(np.array(found) - wanted).max())
