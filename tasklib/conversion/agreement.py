"""`tasklib convert --check`: how a converted model agrees with the float one, on the user's own inputs."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tasklib
from tasklib.conversion.to_tflite import convert
from tasklib.core.enums import Task
from tasklib.core.errors import InputError

_MOST_SHOWN = 5


async def compare(checkpoint: str, converted: Path, inputs: Sequence[Any]) -> list[str]:
    """Return the lines of a report. The float model is built from the checkpoint, so that takes no PyTorch either."""
    with TemporaryDirectory() as scratch:
        task = await convert(checkpoint, Path(scratch), int8=False)
        exact = await _results(task, Path(scratch), inputs)
    both = zip(inputs, exact, await _results(task, converted, inputs), strict=True)
    pairs = [(item, wanted, found) for item, wanted, found in both if not isinstance(wanted, InputError)]
    if not pairs:
        raise InputError(f"None of the inputs to check is usable. {exact[0] if exact else ''}".strip())
    lines = [f"Left out, as not usable: {len(inputs) - len(pairs)}."] if len(pairs) < len(inputs) else []
    if task in (Task.TEXT_EMBEDDING, Task.IMAGE_EMBEDDING):
        cosines = [float(wanted.embedding @ found.embedding) for _, wanted, found in pairs]
        mean, least = sum(cosines) / len(cosines), min(cosines)
        return [
            *lines,
            f"On {len(pairs)} inputs, the cosine to the float model is {mean:.4f}, and at least {least:.4f}.",
        ]
    verdicts = [(item, _verdict(wanted), _verdict(found)) for item, wanted, found in pairs]
    changed = [f"  {str(item)[:60]}: {wanted} became {found}" for item, wanted, found in verdicts if wanted != found]
    return [
        *lines,
        f"{len(pairs) - len(changed)} of {len(pairs)} answers are the float model's.",
        *changed[:_MOST_SHOWN],
    ]


async def _results(task: Task, folder: Path, inputs: Sequence[Any]) -> list[Any]:
    if task is Task.QUESTION_AND_ANSWER:
        inputs = [tuple(str(line).split("\t", 1)) for line in inputs]
    is_bare_encoder = task is Task.TEXT_EMBEDDING and not (folder / "modules.json").exists()
    options: dict[str, Any] = {"pooling": "mean"} if is_bare_encoder else {}
    async with await tasklib.load(task, folder, **options) as model:
        return await model.predict_batch(inputs, on_error="return")


def _verdict(result: Any) -> list[str]:
    if isinstance(result, tasklib.AnswerResult):
        return [answer.text for answer in result.answers[:1]]
    if isinstance(result, tasklib.EntityResult):
        return [f"{entity.text} ({entity.class_name})" for entity in result.entities]
    if isinstance(result, tasklib.DetectionResult):
        return sorted(found.class_name for found in result.objects)
    return [found.class_name for found in result.classes[:1]]
