"""A checkpoint's graph: a short function for each family of models, on one builder."""

from collections.abc import Callable
from typing import NamedTuple

from tasklib.architectures import bert, detr, distilbert, mpnet, resnet, vit
from tasklib.architectures.builder import Builder
from tasklib.architectures.config import Config, Head
from tasklib.core.enums import Task
from tasklib.core.errors import ModelError, listed

FORMAT = 2
"""The version of what is built. Raise it whenever a graph changes, so that cached models are built again."""


class Family(NamedTuple):
    build: Callable[[Builder, Config], None]
    prefix: str
    """What the names of its weights begin with, in a checkpoint that has a head."""
    heads: tuple[Head, ...]
    int8: bool = True
    """Whether its linear layers are faster and as exact in int8."""

    @property
    def reads_text(self) -> bool:
        return "text encoder" in self.heads


_TEXT: tuple[Head, ...] = ("text encoder", "text classifier", "answerer", "token classifier")
_PICTURE: tuple[Head, ...] = ("picture encoder", "picture classifier")
_FAMILIES = {
    "bert": Family(bert.bert, "bert.", _TEXT),
    "distilbert": Family(distilbert.distilbert, "distilbert.", _TEXT),
    "roberta": Family(bert.roberta, "roberta.", _TEXT),
    "xlm-roberta": Family(bert.roberta, "roberta.", _TEXT),
    "mpnet": Family(mpnet.mpnet, "mpnet.", _TEXT),
    "vit": Family(vit.vit, "vit.", _PICTURE),
    "dinov2": Family(vit.dinov2, "dinov2.", _PICTURE),
    "resnet": Family(resnet.resnet, "resnet.", _PICTURE, int8=False),
    "detr": Family(detr.detr, "model.", ("detector",), int8=False),
}
TASKS: dict[Head, tuple[Task, ...]] = {
    "text encoder": (Task.TEXT_EMBEDDING, Task.NL_CLASSIFICATION),
    "text classifier": (Task.NL_CLASSIFICATION, Task.SENTIMENT_DETECTION),
    "answerer": (Task.QUESTION_AND_ANSWER,),
    "token classifier": (Task.ENTITY_RECOGNITION,),
    "picture encoder": (Task.IMAGE_EMBEDDING,),
    "picture classifier": (Task.IMAGE_CLASSIFICATION,),
    "detector": (Task.OBJECT_DETECTION,),
}


def family_of(config: Config, task: Task | None) -> Family:
    """Raise `ModelError` unless tasklib can build the checkpoint, and its head serves the task."""
    family = _FAMILIES.get(config.model_type)
    if family is None or config.head not in family.heads:
        raise ModelError(
            f"it is a {config.architecture}, which tasklib cannot build from its weights. It builds encoders and the "
            f"usual heads of {listed(_FAMILIES)}. Export any other with: tasklib convert."
        )
    if task and task not in TASKS[config.head]:
        advice = f"Load it for {listed(TASKS[config.head], 'or')}."
        raise ModelError(f"it is not made for this task, since it is a {config.architecture}. {advice}")
    return family
