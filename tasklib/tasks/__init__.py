"""A file per task, imported on first use. Each is written once, on numpy, for every runtime."""

from importlib import import_module
from typing import Any

from tasklib.enums import Task
from tasklib.tasks.pipeline import Pipeline


def pipeline_class(task: Task) -> type[Pipeline[Any]]:
    found: type[Pipeline[Any]] = import_module(f"{__name__}.{task.name.lower()}").PIPELINE
    return found
