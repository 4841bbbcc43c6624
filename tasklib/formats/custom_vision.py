"""Classifiers from Azure Custom Vision, fed as Microsoft's own samples feed them."""

from tasklib.core.enums import Runtime
from tasklib.core.recipe import PictureRecipe, Recipe
from tasklib.formats.model_file import ModelFile

LABELS_FILE = "labels.txt"


def made(model: ModelFile) -> bool:
    """Tell whether Custom Vision made a model. Only its ONNX files say so; the others are known by their names."""
    if model.format is Runtime.ONNX:
        return "CustomVision" in model.metadata.get("producer", "") or "CustomVision.Metadata.Version" in model.metadata
    inputs, outputs = ([spec.name for spec in side] for side in (model.signature.inputs, model.signature.outputs))
    return inputs == ["Placeholder"] and outputs in (["loss"], ["model_outputs"])


def implied_recipe(model: ModelFile) -> Recipe:
    is_bgr, divisor = True, 1
    if model.format is Runtime.ONNX:
        is_bgr = model.metadata.get("Image.BitmapPixelFormat") == "Bgr8"
        divisor = 1 if model.metadata.get("Image.NominalPixelRange") == "NominalRange_0_255" else 255
    channels = PictureRecipe(channels="bgr" if is_bgr else "rgb")
    return Recipe(picture=channels | PictureRecipe(mean=(0,), std=(divisor,), smoothing="bicubic"))
