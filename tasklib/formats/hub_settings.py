"""Reads the config, tokenizer and preprocessor files of a folder in Hugging Face's layout."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from tasklib.formats.labels import labels_from
from tasklib.recipe import BoxRecipe, PictureRecipe, Recipe, ScoreRecipe, TextRecipe, WordPieceRules

_DETR_MODEL_TYPES = ("detr", "yolos", "table-transformer")
_COUNT_POSITIONS_FROM_TWO = ("roberta", "xlm-roberta", "camembert", "mpnet")
_DEFAULT_POSITIONS = 512
_NO_LIMIT = 2**30
_CONVNEXT_STRETCHES_FROM = 384
_BICUBIC = 3  # As Pillow numbers its filters.


class Config(NamedTuple):
    recipe: Recipe
    reads_text: bool


def read_config(data: bytes) -> Config:
    """Read config.json."""
    config = json.loads(data)
    positions = int(config.get("max_position_embeddings") or 0)
    if positions and config.get("model_type") in _COUNT_POSITIONS_FROM_TWO:
        positions -= 2
    labels = labels_from(config["id2label"]) if config.get("id2label") else None
    infers = labels is not None and len(labels) > 1 and any(name.lower().startswith("entail") for name in labels)
    recipe = Recipe(
        labels=labels,
        scores=ScoreRecipe(multi_label=config.get("problem_type") == "multi_label_classification"),
        text=TextRecipe(max_length=positions or None, verdicts=labels if infers else None),
        boxes=BoxRecipe(box_format="detr" if config.get("model_type") in _DETR_MODEL_TYPES else None),
    )
    return Config(recipe, reads_text="vocab_size" in config)


def read_tokenizer_settings(data: bytes, positions: int | None) -> Recipe:
    """Read tokenizer_config.json. `positions` is the most tokens that the model takes, if config.json gave it."""
    settings = json.loads(data)
    rules = WordPieceRules(
        lowercase=settings.get("do_lower_case"),
        strip_accents=settings.get("strip_accents"),
        split_ideographs=settings.get("tokenize_chinese_chars", True),
    )
    max_length = positions or _DEFAULT_POSITIONS
    max_length = min(max_length, int(settings.get("model_max_length") or _NO_LIMIT))
    return Recipe(
        text=TextRecipe(wordpiece=rules, max_length=max_length, foreign_tokenizer=settings.get("tokenizer_class"))
    )


def read_preprocessor(data: bytes) -> Recipe:
    """Read preprocessor_config.json. Its mean and std are converted to apply to pixels from 0 to 255."""
    settings = json.loads(data)
    scale = 1 / settings.get("rescale_factor", 1 / 255) if settings.get("do_rescale", True) else 1
    mean, std = [0], [1]
    if settings.get("do_normalize", "image_mean" in settings):
        mean, std = _as_list(settings["image_mean"]), _as_list(settings["image_std"])
    recipe = Recipe(
        picture=PictureRecipe(
            mean=tuple(float(value * scale) for value in mean),
            std=tuple(float(value * scale) for value in std),
            smoothing="bicubic" if settings.get("resample") == _BICUBIC else "bilinear",
            channels="bgr" if settings.get("do_flip_channel_order") else None,
        )
    )
    if settings.get("size"):
        recipe |= Recipe(picture=_geometry(settings))
    return recipe


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _geometry(settings: Mapping[str, Any]) -> PictureRecipe:
    """Return how the preprocessor resizes and crops a picture."""
    width, height = _width_and_height(settings["size"])
    named_sizes = settings["size"] if isinstance(settings["size"], dict) else {}
    longest_edge = named_sizes.get("longest_edge") or settings.get("max_size")
    if longest_edge:
        return PictureRecipe(resize="short-side", size=(width, int(longest_edge)))
    if settings.get("crop_pct") and width < _CONVNEXT_STRETCHES_FROM:  # Only ConvNeXt's processor has this key.
        width_before_crop = int(width / settings["crop_pct"])
        return PictureRecipe(resize="crop", size=(width, height), crop_fraction=width / width_before_crop)
    if settings.get("do_center_crop") and settings.get("crop_size"):
        crop_width, crop_height = _width_and_height(settings["crop_size"])
        return PictureRecipe(
            resize="stretch" if "width" in named_sizes else "crop",
            size=(crop_width, crop_height),
            crop_fraction=min(1, crop_width / width),
        )
    return PictureRecipe(resize="stretch", size=(width, height))


def _width_and_height(size: Any) -> tuple[int, int]:
    """Read a size that is written as a width and a height, as a shortest edge, or as one number."""
    if isinstance(size, dict) and "width" in size:
        return int(size["width"]), int(size["height"])
    side = int(size["shortest_edge"] if isinstance(size, dict) else size)
    return side, side
