"""A file for each task, imported on first use. Each is written once, on numpy, for every runtime."""

from importlib import import_module
from typing import Any, get_args

from tasklib.core.enums import Task
from tasklib.results import Result
from tasklib.tasks.pipeline import Pipeline


def pipeline_class(task: Task) -> type[Pipeline[Any]]:
    """Return `PIPELINE` of the file that is named after the task."""
    found: type[Pipeline[Any]] = import_module(f"{__name__}.{task.name.lower()}").PIPELINE
    return found


def result_type(task: Task) -> type[Result]:
    """Return the type that the task's pipeline is declared with, as in `Pipeline[DetectionResult]`."""
    [base] = vars(pipeline_class(task))["__orig_bases__"]
    found: type[Result] = get_args(base)[0]
    return found
