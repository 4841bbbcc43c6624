"""What the original says of some probes, and how far tasklib is from that with the export."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

import tasklib
from tasklib.conversion.checkpoint import Checkpoint
from tasklib.enums import Task

Reference = Sequence[tuple[tuple[Any, ...], dict[str, float]]]
"""For each probe, the inputs of `predict`, and the original's score for each class or for its best answer."""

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
_QUESTIONS = (
    *("When was the lighthouse built?", "What is it made of?", "What did the lamp burn?"),
    *("Where did the last keeper go?", "Where is the lighthouse?"),
)


def reference(checkpoint: Checkpoint) -> Reference:
    probes: list[tuple[Any, ...]] = [(text,) for text in _TEXTS]
    if checkpoint.task is Task.QUESTION_AND_ANSWER:
        probes = [(question, _PASSAGE) for question in _QUESTIONS]
    elif not checkpoint.reads_text:
        blots = np.random.default_rng(0).integers(0, 256, (2, 5, 5, 3), np.uint8)
        probes = [(Image.fromarray(b).resize(size),) for b, size in zip(blots, [(512, 256), (384, 512)], strict=True)]
    with torch.no_grad():
        return [(inputs, _scores(checkpoint, inputs)) for inputs in probes]


def _scores(checkpoint: Checkpoint, inputs: tuple[Any, ...]) -> dict[str, float]:
    prepared, config = checkpoint.processor(*inputs, return_tensors="pt"), checkpoint.model.config
    outputs = checkpoint.model(**prepared)
    if checkpoint.task is Task.QUESTION_AND_ANSWER:
        places = [0, *(place for place, text in enumerate(prepared.sequence_ids()) if text == 1)]
        starts, ends = (outputs[edge][0, places].softmax(-1)[1:] for edge in ("start_logits", "end_logits"))
        return {"best": float(torch.outer(starts, ends).triu().max())}
    if checkpoint.task is Task.OBJECT_DETECTION:
        return {"best": float(outputs.logits.softmax(-1)[..., :-1].max())}
    logits = outputs.logits[0]
    scores = logits.sigmoid() if config.problem_type == "multi_label_classification" else logits.softmax(-1)
    # Of two classes with one name, the better counts.
    return {config.id2label[index]: float(scores[index]) for index in scores.argsort().tolist()}


async def deviation(task: Task, folder: Path, expected: Reference) -> float:
    """The largest difference in any score."""
    differences = []
    async with await tasklib.load(task, folder) as model:
        for inputs, scores in expected:
            [findings] = (await model.predict(*inputs, score_threshold=0)).to_dict().values()
            found = {finding.get("className"): finding["score"] for finding in reversed(findings)}
            found["best"] = found.get("best", findings[0]["score"])
            differences += [abs(found[name] - score) for name, score in scores.items()]
    return float(np.nan_to_num(differences, nan=1).max())
