"""Reads preprocessor_config.json, which says how `transformers` prepares a picture for a model.

Each setting is taken out of the file's map as it is applied. Those that are left are named in the recipe, so that the
model is refused rather than fed in a way that it never saw.
"""

import json
import re
from typing import Any

from tasklib.core.geometry import Size, Smoothing
from tasklib.core.recipe import PictureRecipe, Recipe

Settings = dict[str, Any]

_FILTERS: dict[int, Smoothing] = {0: "nearest", 1: "lanczos", 2: "bilinear", 3: "bicubic"}
"""As Pillow numbers them."""
_NO_EFFECT = """
    _processor_class _valid_processor_keys auto_map data_format device disable_grouping do_convert_annotations
    do_convert_rgb do_flip_channels do_reduce_labels feature_extractor_type format ignore_index image_processor_type
    input_data_format num_labels processor_class reduce_labels return_segmentation_masks return_tensors
"""
"""The settings that concern only training or the Python class, or that `transformers` itself no longer reads."""

_FAMILY_DEFAULTS: dict[str, Settings] = {
    "beit": {"resample": 3, "do_center_crop": True},
    "bit": {"resample": 3, "do_center_crop": True},
    "clip": {"resample": 3, "do_center_crop": True},
    "convnext": {"crop_pct": 224 / 256},
    "deit": {"resample": 3, "do_center_crop": True},
    "efficientnet": {"resample": 0, "include_top": True},
    "levit": {"resample": 3, "do_center_crop": True},
    "mobilenetv1": {"do_center_crop": True},
    "mobilenetv2": {"do_center_crop": True},
    "mobilevit": {"do_center_crop": True, "do_flip_channel_order": True},
    "poolformer": {"resample": 3, "do_center_crop": True, "crop_pct": 0.9},
    "rtdetr": {"do_normalize": False},
    "swin2sr": {"do_pad": True},
    "detr": {"do_pad": True},
    "yolos": {"size_divisibility": 16},
}
"""What a processor's class does where an older file is silent."""
_ONE_NUMBER_IS_A_SQUARE = ("beit", "deit", "dpt", "efficientnet", "segformer", "siglip", "vit")
_CONVNEXT_STRETCHES_FROM = 384
_LEVIT_MARGIN = 256 / 224
_LONGEST_RATIO = 4
"""Where only the short side is set, the long one may be this many times that. A thin picture would fill the memory."""


def read_preprocessor(data: bytes, model_type: str) -> Recipe:
    """`model_type` is that of config.json, which stands for the processor's class where the file names none."""
    written = json.loads(data)
    name = written.get("image_processor_type") or written.get("feature_extractor_type") or model_type
    family = re.sub(r"(ImageProcessor|FeatureExtractor)\w*|_", "", name).lower()
    given = {key: value for key, value in written.items() if value is not None and key not in _NO_EFFECT.split()}
    settings = _FAMILY_DEFAULTS.get(family, {}) | given

    recipe = _values(settings) | _geometry(settings, family) | _padding(settings, family)
    return Recipe(picture=recipe | PictureRecipe(unapplied=tuple(_switched_on(settings)) or None))


def _switched_on(settings: Settings) -> list[str]:
    return [f"{key} {json.dumps(value)}" for key, value in settings.items() if value or key == "do_resize"]


def _values(settings: Settings) -> PictureRecipe:
    """Fold rescaling and normalising into one mean and std for pixels of 0..255."""
    factor, offset = settings.pop("rescale_factor", 1 / 255), float(settings.pop("rescale_offset", False))
    if not settings.pop("do_rescale", True):
        factor, offset = 1, 0
    normalises = settings.pop("do_normalize", "image_mean" in settings)
    means, deviations = _as_list(settings.pop("image_mean", [])), _as_list(settings.pop("image_std", []))
    if normalises and not (means and deviations):
        settings["do_normalize"] = True  # Only the processor's class knows the numbers.

    # EfficientNet's `include_top` divides by the deviations once more.
    divisions = bool(normalises) + bool(settings.pop("include_top", False))
    return PictureRecipe(
        mean=tuple((mean + offset) / factor for mean in (means if normalises and means else [0])),
        std=tuple(deviation**divisions / factor for deviation in (deviations if divisions and deviations else [1])),
        channels="bgr" if settings.pop("do_flip_channel_order", False) else None,
    )


def _as_list(value: Any) -> list[float]:
    return [float(item) for item in (value if isinstance(value, list) else [value])]


def _geometry(settings: Settings, family: str) -> PictureRecipe:
    """Return how the picture is resized and cropped."""
    size = _named_size(settings, family)
    crop = settings.pop("crop_size", None)
    crop = _width_and_height(crop) if settings.pop("do_center_crop", False) and crop else None
    recipe = PictureRecipe(multiple=max(1, int(settings.pop("size_divisibility", 1))))
    if settings.setdefault("resample", 2) in _FILTERS:
        recipe |= PictureRecipe(smoothing=_FILTERS[settings.pop("resample")])
    if settings.get("do_resize", True) or not (size or crop):
        settings.pop("do_resize", None)

    if "width" in size:
        stretched = _width_and_height(size)
        return recipe | _cropped(settings, stretched, crop or stretched, PictureRecipe(resize="stretch"))
    if "max_width" in size and not crop:
        return recipe | PictureRecipe(resize="contain", size=(int(size["max_width"]), int(size["max_height"])))
    if list(size) == ["longest_edge"] and not crop:
        return recipe | PictureRecipe(resize="contain", size=_width_and_height(size["longest_edge"]))
    if "shortest_edge" in size and not (crop and "longest_edge" in size):
        return recipe | _by_short_side(settings, family, size, crop)
    settings |= {"size": size, "crop_size": crop}
    return recipe


def _named_size(settings: Settings, family: str) -> Settings:
    """Return `size` as a map. Older files have one number or a pair."""
    size = settings.pop("size", {})
    longest = settings.pop("max_size", None)
    is_square = settings.pop("default_to_square", family in _ONE_NUMBER_IS_A_SQUARE)
    if isinstance(size, dict):
        return {key: value for key, value in size.items() if value}
    if isinstance(size, list):
        return dict(zip(("height", "width"), size, strict=True))
    if longest:
        return {"shortest_edge": size, "longest_edge": longest}
    return {"width": size, "height": size} if is_square else {"shortest_edge": size}


def _by_short_side(settings: Settings, family: str, size: Settings, crop: Size | None) -> PictureRecipe:
    side = int(size["shortest_edge"])
    share = settings.pop("crop_pct", None)
    if share and family != "poolformer":  # It is ConvNeXt's rule, which ResNet and others borrow.
        if side >= _CONVNEXT_STRETCHES_FROM:
            return PictureRecipe(resize="stretch", size=(side, side))
        crop = (side, side)
    if share:
        side = int(side / share)
    elif family == "levit":
        side = int(side * _LEVIT_MARGIN)
    if crop:
        return _cropped(settings, (side, side), crop, PictureRecipe(resize="crop"))
    return PictureRecipe(resize="short-side", size=(side, int(size.get("longest_edge", side * _LONGEST_RATIO))))


def _cropped(settings: Settings, resized: Size, crop: Size, recipe: PictureRecipe) -> PictureRecipe:
    """A recipe keeps the same share of both sides, and cannot crop to more than there is."""
    across, down = crop[0] / resized[0], crop[1] / resized[1]
    if across != down or not 0 < across <= 1:
        settings["crop_size"] = crop
    return recipe | PictureRecipe(size=crop, crop_fraction=across)


def _padding(settings: Settings, family: str) -> PictureRecipe:
    size = settings.pop("pad_size", None)
    if family == "swin2sr":
        multiple = int(settings.pop("size_divisor", size or 8))
        return PictureRecipe(multiple=multiple if settings.pop("do_pad") else None)
    if settings.get("do_pad") and (size or family.endswith("detr") or family == "yolos"):
        del settings["do_pad"]  # With no size, those detectors pad only to the largest picture of a batch.
        return PictureRecipe(padded_size=_width_and_height(size) if size else None)
    return PictureRecipe()


def _width_and_height(size: Any) -> Size:
    return (int(size["width"]), int(size["height"])) if isinstance(size, dict) else (int(size), int(size))
