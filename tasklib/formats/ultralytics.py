"""Reads the metadata that Ultralytics' exporters write into a YOLO model, or beside it."""

import ast
import re
import warnings
from collections.abc import Mapping
from typing import Any

from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import ModelError
from tasklib.core.recipe import BoxRecipe, PictureRecipe, Purpose, Recipe, ScoreRecipe
from tasklib.formats import data_yaml
from tasklib.formats.labels import labels_from
from tasklib.formats.model_file import ModelFile
from tasklib.formats.text_files import decode, lines_of

METADATA_FILE = "metadata.yaml"

_MAX_LITERAL_LENGTH = 1024 * 1024
_PURPOSES = {
    "detect": Purpose("a YOLO detector", (Task.OBJECT_DETECTION,)),
    "segment": Purpose("a YOLO -seg model", (Task.INSTANCE_SEGMENTATION, Task.OBJECT_DETECTION)),
    "pose": Purpose("a YOLO -pose model", (Task.POSE_LANDMARKS, Task.OBJECT_DETECTION)),
    "classify": Purpose("a YOLO -cls model", (Task.IMAGE_CLASSIFICATION,)),
    "obb": Purpose("a YOLO -obb model, whose boxes are turned"),
}
_CLASSIFIER = Recipe(
    picture=PictureRecipe(mean=(0,), std=(255,), resize="crop", crop_fraction=1, smoothing="bilinear"),
    scores=ScoreRecipe(logits=False),
)


def read_recipe(metadata: Mapping[str, Any]) -> Recipe:
    """Return a YOLO model's recipe, or an empty one if the metadata is another tool's."""
    if "names" not in metadata:
        return Recipe()
    try:
        return _recipe(metadata)
    except (ValueError, TypeError, ModelError) as error:
        if "task" in metadata and "imgsz" in metadata:
            raise ModelError("its Ultralytics metadata is damaged. Export it again.") from error
        return Recipe()


def _recipe(metadata: Mapping[str, Any]) -> Recipe:
    height, width = map(int, literal(metadata.get("imgsz", [640, 640])))
    recipe = Recipe(labels=labels_from(literal(metadata["names"])), picture=PictureRecipe(size=(width, height)))
    if "task" not in metadata:  # YOLOv5 writes only the names and the stride, whatever the model does.
        return recipe | Recipe(boxes=BoxRecipe(box_format="ultralytics"))

    task = str(metadata["task"])
    purpose = _PURPOSES.get(task, Purpose(f"an Ultralytics model for {task!r}"))
    if re.search("rt-?detr", f"{metadata.get('head')} {metadata.get('description')}", re.IGNORECASE):
        purpose = Purpose("Ultralytics' RT-DETR, whose boxes are not written as YOLO's are")
    if task == "classify":
        return recipe | Recipe(purpose=purpose) | _CLASSIFIER
    point_shape = None
    if "kpt_shape" in metadata:
        count, numbers = map(int, literal(metadata["kpt_shape"]))
        point_shape = (count, numbers)
    return recipe | Recipe(purpose=purpose, boxes=BoxRecipe(box_format="ultralytics", point_shape=point_shape))


def may_have_file(model: ModelFile) -> bool:
    """Tell whether to look for metadata.yaml. A TFJS export has it, and gets these names for its input."""
    if model.format is not Runtime.TFJS or len(model.signature.inputs) != 1:
        return False
    name = model.signature.inputs[0].name
    gives_rows = any(len(output.shape or ()) == 3 for output in model.signature.outputs)
    return name == "x" or (name in ("images", "inputs") and gives_rows)


def read_file(data: bytes) -> Recipe:
    """Read metadata.yaml."""
    lines = lines_of(decode(data, "model"))
    metadata: dict[str, Any] = {"names": data_yaml.class_names(lines)}
    for key in ("task", "head", "description", "imgsz", "kpt_shape"):
        text = data_yaml.text_under(key, lines)
        if text is not None:
            metadata[key] = re.findall(r"\d+", text) if key in ("imgsz", "kpt_shape") else text.strip()
    return read_recipe(metadata)


def literal(value: Any) -> Any:
    """Parse a value that the exporter wrote as Python prints it. It is never evaluated."""
    if not isinstance(value, str):
        return value
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(value[:_MAX_LITERAL_LENGTH])
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError("it is not a literal") from error
