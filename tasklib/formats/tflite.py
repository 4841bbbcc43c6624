"""Reads the signature, recipe and metadata of a .tflite file."""

import json
import zlib
from dataclasses import replace
from zipfile import BadZipFile, ZipFile

from tasklib.core.content import Content, as_file
from tasklib.core.enums import Runtime
from tasklib.core.recipe import BoxRecipe, Recipe, ScoreRecipe, TextRecipe
from tasklib.formats import ultralytics
from tasklib.formats.endings import ends_in_logits
from tasklib.formats.flatbuffer import Node, file_identifier
from tasklib.formats.model_file import ModelFile, parsing
from tasklib.formats.schemas.tflite import FILE_IDENTIFIER
from tasklib.formats.schemas.tflite_metadata import ModelMetadata
from tasklib.formats.tflite_graph import Graph
from tasklib.formats.tflite_metadata import MetadataReader, packed_file

_DESCRIPTIVE_FIELDS = {
    "name": ModelMetadata.NAME,
    "description": ModelMetadata.DESCRIPTION,
    "version": ModelMetadata.VERSION,
    "author": ModelMetadata.AUTHOR,
    "license": ModelMetadata.LICENSE,
}


def is_tflite(data: Content) -> bool:
    return file_identifier(data) == FILE_IDENTIFIER


def read_tflite(name: str, data: Content) -> ModelFile:
    with parsing("the TFLite model", BadZipFile, zlib.error, EOFError, RuntimeError):
        graph = Graph(data)
        recipe = Recipe(
            scores=ScoreRecipe(logits=ends_in_logits(graph.last_operators())),
            boxes=BoxRecipe(output_order=graph.detection_order()),
        )
        yolo_recipe = _yolo_recipe(data)
        description = {}
        if attachment := graph.attachment("TFLITE_METADATA"):
            metadata = Node.root(attachment)
            description = _description(metadata)
            subgraphs = metadata.children(ModelMetadata.SUBGRAPH_METADATA)
            if subgraphs and not yolo_recipe.labels:
                recipe = MetadataReader(subgraphs[0], data).recipe() | recipe
        recipe = _fit_to_graph(recipe | yolo_recipe, graph)
        return ModelFile(name, Runtime.TFLITE, data, graph.signature, recipe, description)


def _description(metadata: Node) -> dict[str, str]:
    texts = {key: metadata.text(field) for key, field in _DESCRIPTIVE_FIELDS.items()}
    return {key: text for key, text in texts.items() if text}


def _fit_to_graph(recipe: Recipe, graph: Graph) -> Recipe:
    """Return the recipe with the class count, text length and pixel scaling that the graph implies."""
    if class_count := graph.detection_class_count():
        if recipe.labels:
            # A model that was retrained on fewer classes can keep the operator's old count.
            class_count = min(class_count, len(recipe.labels))
        recipe |= Recipe(boxes=BoxRecipe(class_count=class_count))
    first_input = graph.signature.inputs[0]
    if recipe.text.vocab and first_input.shape and first_input.shape[-1] > 0:
        recipe |= Recipe(text=TextRecipe(max_length=first_input.shape[-1]))
    if first_input.datatype == "UINT8":
        # By the Task Library's convention these take plain pixels, whatever their metadata says.
        recipe = replace(recipe, picture=replace(recipe.picture, mean=None, std=None))
    return recipe


def _yolo_recipe(data: Content) -> Recipe:
    """Read the file that Ultralytics packs. It is JSON, or a Python literal in older exports and in YOLOv5's."""
    directory = bytes(data[-1024:])  # A zip archive lists its files at its end.
    for name in ("metadata.json", "temp_meta.txt", "meta.txt"):
        if name.encode() in directory and name in ZipFile(as_file(data)).namelist():
            parse = json.loads if name.endswith(".json") else ultralytics.literal
            return ultralytics.read_recipe(parse(packed_file(data, name).decode()))
    return Recipe()
