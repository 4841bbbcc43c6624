"""What `tasklib inspect` prints. A model is only read, so no runtime has to be installed or able to run it."""

import reprlib
import textwrap
from collections.abc import Iterator

from tasklib.api.session import open_session
from tasklib.api.tensors import load_tensor
from tasklib.core.enums import Runtime
from tasklib.core.locations import file_name
from tasklib.core.recipe import Recipe, TextRecipe
from tasklib.core.settings import current_settings
from tasklib.core.tensors import Signature, format_tensor
from tasklib.downloads.load import Load
from tasklib.formats.tflite_graph import Graph
from tasklib.loading.engines import is_served
from tasklib.loading.sources import Source, read_model


async def describe_file(location: str) -> list[str]:
    if file_name(location).endswith((".npy", ".pb")):
        return [format_tensor(await load_tensor(location))]
    if is_served(location):
        return [f"{file_name(location)}: {Runtime.REMOTE}", *_signature((await open_session(location)).signature)]
    async with Load(current_settings()) as load:
        model = await read_model([Source(location)], load)
    facts = {**model.metadata, **dict(_recipe(model.recipe))}
    if model.format is Runtime.TFLITE and (custom := Graph(model.data).custom_operators):
        facts["custom operators"] = ", ".join(custom)
    lines = [
        f"{model.name}: {model.format}, {sum(map(len, (model.data, *model.weights))):,} bytes",
        *_signature(model.signature),
    ]
    if facts:
        lines.append("metadata")
    return lines + [f"  {key}: {textwrap.shorten(text, 200)}" for key, text in facts.items()]


def _signature(signature: Signature) -> Iterator[str]:
    for title, specs in vars(signature).items():
        yield title
        for spec in specs:
            sizes = [(spec.element_count, "elements"), (spec.byte_size, "bytes")]
            notes = [f"{count:,} {unit}" for count, unit in sizes if count is not None]
            if spec.quantization:
                notes.append(f"scale {spec.quantization.scale:.6g}, zero point {spec.quantization.zero_point}")
            yield f"  {spec} ({', '.join(notes)})" if notes else f"  {spec}"


def _recipe(recipe: Recipe) -> Iterator[tuple[str, str]]:
    if recipe.labels:
        yield "labels", f"{len(recipe.labels)} {reprlib.repr(recipe.labels)}"
    if recipe.picture.mean and recipe.picture.std:
        yield "normalisation", f"mean {list(recipe.picture.mean)}, std {list(recipe.picture.std)}"
    if recipe.text.vocab:
        yield "tokenizer", f"{_tokenizer_kind(recipe.text)}, {len(recipe.text.vocab)} tokens"
    if recipe.scores.calibration:
        yield "score calibration", f"{len(recipe.scores.calibration.sigmoids)} classes"
    if recipe.boxes.anchors:
        yield "anchors", str(len(recipe.boxes.anchors.boxes))


def _tokenizer_kind(text: TextRecipe) -> str:
    if text.piece_scores:
        return "Unigram"
    if text.stages:
        return "BPE"
    if text.wordpiece or "[CLS]" in (text.vocab or ()):
        return "WordPiece"
    return f"words split at {text.delimiter}" if text.delimiter else "words"
