"""MediaPipe Tasks. It runs a whole task, which its driver gives back as tensors, so our tasks need not know."""

from dataclasses import replace

from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import BackendError, ModelError
from tasklib.core.recipe import BoxLayout, BoxRecipe, Recipe
from tasklib.core.tensors import Signature, TensorSpec
from tasklib.formats.model_file import ModelFile
from tasklib.runtimes.browser import drivers
from tasklib.runtimes.browser.engine import BrowserEngine
from tasklib.runtimes.engine import Engine, EngineOptions
from tasklib.runtimes.packages import candidates

_DETECTIONS = {"boxes": (1, -1, 4), "classes": (1, -1), "scores": (1, -1), "count": (1,)}


async def prepare(options: EngineOptions) -> drivers.Driver:
    if options.task is None or not candidates(Runtime.MEDIA_PIPE, None, options.task):
        raise BackendError(f"MediaPipe cannot run {options.task or 'raw tensors'}. Use the TFLite runtime.")
    return await drivers.start(Runtime.MEDIA_PIPE, "mediapipe/driver.js", options)


async def open_engine(model: ModelFile, options: EngineOptions) -> Engine:
    driver = await prepare(options)
    if not model.metadata:
        raise ModelError("it has no metadata, which MediaPipe needs. Use the TFLite runtime.")
    opened = await driver.open([model.data], task=str(options.task), labels=model.recipe.labels or ())
    return _MediaPipeEngine(model.name, driver.backend, opened, _signature(model.signature, options.task))


def _signature(network: Signature, task: Task | None) -> Signature:
    """Describe the tensors that the driver takes and gives, which are not those of the network inside."""
    if task in (Task.NL_CLASSIFICATION, Task.SENTIMENT_DETECTION):
        input_spec = TensorSpec("text", "BYTES", (1,))
    else:  # Pictures come scaled to the network's size, so that few pixels pass through Python.
        input_spec = TensorSpec("image", "UINT8", network.inputs[0].shape)
    if task is Task.OBJECT_DETECTION:
        return Signature((input_spec,), tuple(TensorSpec(name, "FP32", shape) for name, shape in _DETECTIONS.items()))
    return Signature((input_spec,), (TensorSpec("scores", "FP32", network.outputs[0].shape),))


class _MediaPipeEngine(BrowserEngine):
    def remaining(self, recipe: Recipe) -> Recipe:
        """Leave out what MediaPipe does itself: it normalises pixels, decodes boxes and calibrates scores."""
        finished = BoxLayout(order=(0, 1, 2, 3), in_pixels=True)
        scores = replace(recipe.scores, calibration=None)
        shape = self.signature.outputs[0].shape
        if shape is not None and len(shape) == 4:  # A segmenter may have applied its metadata's activation.
            scores = replace(scores, logits=None)
        if recipe.scores.calibration:
            scores = replace(scores, logits=False)
        return replace(
            recipe,
            picture=replace(recipe.picture, mean=None, std=None),
            scores=scores,
            boxes=recipe.boxes | BoxRecipe(box_format="ssd", box_layout=finished, output_order=(0, 1, 2, 3)),
        )
