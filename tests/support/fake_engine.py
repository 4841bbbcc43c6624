"""An engine made from a function, with which a task is tested without a model or a runtime."""

import numpy as np

import tasklib
from tasklib.api.runner import Runner
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import DTYPES, Signature, TensorSpec
from tasklib.downloads.load import USUAL_TIMEOUT
from tasklib.downloads.sharing import Claim
from tasklib.runtimes.engine import ArrayEngine
from tasklib.tasks import pipeline_class
from tasklib.tasks.pipeline import Part


class FakeEngine(ArrayEngine):
    """`function` takes an array for each input, and returns a list with one for each output."""

    def __init__(self, signature, function):
        super().__init__("fake", "none", signature)
        self._function = function
        self.calls = []

    async def _compute(self, inputs, indices):
        self.calls.append(inputs)
        outputs = zip(self._function(*inputs), self.signature.outputs, strict=True)
        arrays = [np.asarray(output, DTYPES[spec.datatype]) for output, spec in outputs]
        return [arrays[index] for index in indices]

    def _release(self):
        pass


def signature(inputs, outputs, datatype="FP32"):
    """From two maps of names to shapes."""
    return Signature(
        tuple(TensorSpec(name, datatype, shape) for name, shape in inputs.items()),
        tuple(TensorSpec(name, "FP32", shape) for name, shape in outputs.items()),
    )


async def model_on(engine, task, recipe=None, **options):
    """What `load` would give for a model with this engine, whose files say `recipe`."""
    recipe = (recipe or Recipe()) | Recipe(labels=options.pop("labels", None)) | Recipe.from_options(options)
    pipeline = pipeline_class(tasklib.Task(task)).for_parts({"main": Part(engine, recipe)})
    await pipeline.prepare()
    return tasklib.Model(Runner(pipeline, Claim(), USUAL_TIMEOUT))
