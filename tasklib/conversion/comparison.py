"""Runs test inputs, called probes, through the original model and through its export, and compares the scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

import tasklib
from tasklib.conversion.checkpoint import Checkpoint
from tasklib.core.enums import Task
from tasklib.core.errors import ModelError
from tasklib.core.tensors import Array
from tasklib.formats import sentence_transformers
from tasklib.processing.embedding import Pooler, of_length_one

Reference = Sequence[tuple[tuple[Any, ...], dict[str, float] | Array]]
"""For each probe, the inputs of `predict`, and the original's embedding or its score for each finding."""

_TEXTS = (
    "A warm, funny film that I would gladly see again.",
    "The parcel came three weeks late, and the box was crushed.",
    "Terrible.",
    "Shares rose 4% after the bank reported its best quarter since 2019.",
    "Thank you so much for your help, you have made my day!",
    "I can't log in, and nobody answers my e-mails. This is useless.",
    "Le café était délicieux, and the staff were wonderful.",
    "The striker scored twice as the home side won a thrilling final, and the crowd never stopped singing.",
)
_PASSAGE = (
    "The lighthouse on Gull Rock was built in 1874 from grey granite. Its lamp burned whale oil until 1902, and can be "
    "seen from 21 miles away. The last keeper left for Plymouth when the tower became a museum."
)
_TEXTS_WITH_NAMES = (
    _PASSAGE,
    "Marie Curie was born in Warsaw, and taught at the University of Paris.",
    "Toyota will open a plant in Kentucky next spring.",
)
_QUESTIONS = (
    "When was the lighthouse built?",
    "What is it made of?",
    "What did the lamp burn?",
    "Where did the last keeper go?",
    "Where is the lighthouse?",
)


_PICTURE_SIZES = ((512, 256), (384, 512))
_PASSAGE_SEQUENCE_ID = 1


def reference(checkpoint: Checkpoint) -> Reference:
    """Return the probes for a checkpoint's task, each with the scores that the checkpoint gives it."""
    probes: list[tuple[Any, ...]]
    if checkpoint.task is Task.QUESTION_AND_ANSWER:
        probes = [(question, _PASSAGE) for question in _QUESTIONS]
    elif checkpoint.task is Task.ENTITY_RECOGNITION:
        probes = [(text,) for text in _TEXTS_WITH_NAMES]
    elif checkpoint.reads_text:
        probes = [(text,) for text in _TEXTS]
    else:
        # A few random pixels, enlarged, make soft blots of colour.
        blots = np.random.default_rng(0).integers(0, 256, (len(_PICTURE_SIZES), 5, 5, 3), np.uint8)
        probes = [(Image.fromarray(pixels).resize(size),) for pixels, size in zip(blots, _PICTURE_SIZES, strict=True)]
    with torch.no_grad():
        return [(inputs, _scores(checkpoint, inputs)) for inputs in probes]


def _scores(checkpoint: Checkpoint, inputs: tuple[Any, ...]) -> dict[str, float] | Array:
    if checkpoint.task is Task.ENTITY_RECOGNITION:
        find = transformers.TokenClassificationPipeline(model=checkpoint.model, tokenizer=checkpoint.processor)
        entities = find(*inputs, aggregation_strategy="first")
        return {f"{entity['entity_group']} at {entity['start']}": float(entity["score"]) for entity in entities}
    if checkpoint.task is Task.TEXT_EMBEDDING:
        return _text_embedding(checkpoint, *inputs)
    config = checkpoint.model.config
    prepared = checkpoint.processor(*inputs, return_tensors="pt")
    outputs = checkpoint.model(**prepared)
    if checkpoint.task is Task.QUESTION_AND_ANSWER:
        passage = [place for place, sequence in enumerate(prepared.sequence_ids()) if sequence == _PASSAGE_SEQUENCE_ID]
        # The first token stands for "no answer". It takes part in the softmax, and is then left out.
        places = [0, *passage]
        starts = outputs["start_logits"][0, places].softmax(-1)[1:]
        ends = outputs["end_logits"][0, places].softmax(-1)[1:]
        return {"best": float(torch.outer(starts, ends).triu().max())}
    if checkpoint.task is Task.IMAGE_EMBEDDING:
        if outputs.get("pooler_output") is None:
            raise ModelError("It gives no pooled vector, so nothing says which of its vectors stands for the picture.")
        return of_length_one(outputs.pooler_output.numpy().ravel())
    if checkpoint.task is Task.OBJECT_DETECTION:
        return {"best": float(outputs.logits.softmax(-1)[..., :-1].max())}  # The last class is "no object".
    logits = outputs.logits[0]
    scores = logits.sigmoid() if config.problem_type == "multi_label_classification" else logits.softmax(-1)
    # If two classes share a name, the higher score comes later and is kept.
    return {config.id2label[index]: float(scores[index]) for index in scores.argsort().tolist()}


def _text_embedding(checkpoint: Checkpoint, text: str) -> Array:
    files = checkpoint.pooling_files
    pooling_file = sentence_transformers.read_modules(files["modules.json"]).pooling_file
    pooling = sentence_transformers.read_pooling(files[pooling_file or ""]).embedding.pooling
    vectors = checkpoint.model(**checkpoint.processor(text, return_tensors="pt")).last_hidden_state[0]
    return of_length_one(Pooler(0, pooling).pooled(vectors.numpy()))


async def deviation(task: Task, folder: Path, expected: Reference) -> float:
    """Return the largest difference of a score, or distance of an embedding, from what tasklib gets from `folder`."""
    differences = [0.0]
    options: dict[str, Any] = {"prefix": ""} if task is Task.TEXT_EMBEDDING else {}  # The reference has none.
    async with await tasklib.load(task, folder, **options) as model:
        for inputs, wanted in expected:
            if isinstance(wanted, dict):
                found = _scores_by_name(await model.predict(*inputs, score_threshold=0))
                differences += [abs(found.get(name, 0) - score) for name, score in wanted.items()]
            else:
                differences.append(float(np.linalg.norm((await model.predict(*inputs)).embedding - wanted)))
    return float(np.nan_to_num(differences, nan=1).max())


def _scores_by_name(result: tasklib.Result) -> dict[str, float]:
    if isinstance(result, tasklib.EntityResult):
        return {f"{entity.class_name} at {entity.start_index}": entity.score for entity in result.entities}
    findings = next(iter(result.to_dict().values()))
    found = {finding.get("className"): finding["score"] for finding in reversed(findings)}
    return {"best": findings[0]["score"]} | found
