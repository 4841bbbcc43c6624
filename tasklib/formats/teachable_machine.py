"""Image models from Teachable Machine, whose exports say nothing of how to feed them."""

from tasklib.core.enums import Runtime
from tasklib.core.recipe import PictureRecipe, Recipe
from tasklib.formats.model_file import ModelFile


def made(model: ModelFile) -> bool:
    """Tell whether Teachable Machine made a model.

    Its models are sequential, take 224 x 224 pixels, and end in layers with the names that TFJS gives in training.
    """
    if not model.signature.inputs or model.metadata.get("name"):
        return False
    first = model.signature.inputs[0]
    if first.shape is None or first.shape[1:] != (224, 224, 3):
        return False
    if model.format is Runtime.TFJS:
        return model.signature.outputs[0].name.startswith("dense_Dense") and b"Conv1" in model.data
    return first.name.removeprefix("serving_default_").startswith("sequential_") and b"dense_Dense" in model.data


def labels_file(model: ModelFile) -> str:
    """Return the name of the file beside the model that holds its labels."""
    return "metadata.json" if model.format is Runtime.TFJS else "labels.txt"


def implied_recipe(model: ModelFile) -> Recipe:
    """Return how Teachable Machine's own code prepares a picture for this model."""
    if model.signature.inputs[0].datatype == "UINT8":
        return Recipe(picture=PictureRecipe(resize="crop"))
    # The tool's JavaScript divides by 127, and the Python that it offers with a TFLite export by 127.5.
    middle = 127.0 if model.format is Runtime.TFJS else 127.5
    return Recipe(picture=PictureRecipe(resize="crop", mean=(middle,), std=(middle,)))
