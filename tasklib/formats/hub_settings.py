"""Reads the files of settings in a folder in Hugging Face's layout."""

import json
from typing import NamedTuple

from tasklib.core.enums import Task
from tasklib.core.recipe import (
    BoxFormat,
    BoxRecipe,
    EmbeddingRecipe,
    PictureRecipe,
    Purpose,
    Recipe,
    ScoreRecipe,
    SoundRecipe,
    SpeechTokens,
    TextRecipe,
    WordPieceRules,
)
from tasklib.formats.labels import labels_from

_BOX_FORMATS: dict[str, BoxFormat] = {
    "detr": "detr",
    "yolos": "detr",
    "table-transformer": "detr",
    "conditional_detr": "sigmoid-detr",
    "deformable_detr": "sigmoid-detr",
    "rt_detr": "sigmoid-detr",
    "rt_detr_v2": "sigmoid-detr",
    "d_fine": "sigmoid-detr",
}
_TASKS_BY_HEAD: dict[str, tuple[Task, ...]] = {
    "ForImageClassification": (Task.IMAGE_CLASSIFICATION,),
    "ForImageClassificationWithTeacher": (Task.IMAGE_CLASSIFICATION,),
    "ForObjectDetection": (Task.OBJECT_DETECTION,),
    "DetrForSegmentation": (Task.OBJECT_DETECTION,),
    "ForImageSuperResolution": (Task.SUPER_RESOLUTION,),
    "ForSemanticSegmentation": (Task.IMAGE_SEGMENTATION,),
    "ForInstanceSegmentation": (),
    "ForUniversalSegmentation": (),
    "ForDepthEstimation": (),
    "ForImageMatting": (),
    "ForPoseEstimation": (),
    "ForMaskedImageModeling": (),
    "ForTokenClassification": (Task.ENTITY_RECOGNITION,),
    "WhisperForConditionalGeneration": (Task.SPEECH_RECOGNITION,),
    "ForCTC": (),
    "ForAudioClassification": (),
    "CLIPModel": (),
    "SiglipModel": (),
}
"""The tasks that can run a model, by the end of its class's name. For any other, its inputs and outputs decide."""
_COUNT_POSITIONS_FROM_TWO = ("roberta", "xlm-roberta", "camembert", "mpnet")
_DEFAULT_POSITIONS = 512
_NO_LIMIT = 2**30


class Config(NamedTuple):
    recipe: Recipe
    model_type: str
    has_vocab_size: bool


def read_config(data: bytes) -> Config:
    """Read config.json."""
    config = json.loads(data)
    model_type = str(config.get("model_type"))
    positions = int(config.get("max_position_embeddings") or 0)
    if positions and model_type in _COUNT_POSITIONS_FROM_TWO:
        positions -= 2
    labels = labels_from(config["id2label"]) if config.get("id2label") else None
    infers = labels is not None and len(labels) > 1 and any(name.lower().startswith("entail") for name in labels)
    architectures = config.get("architectures")
    recipe = Recipe(
        labels=labels,
        purpose=_purpose(architectures[0]) if architectures else None,
        picture=PictureRecipe(channel_count=int(config.get("num_channels") or 0) or None),
        scores=ScoreRecipe(multi_label=config.get("problem_type") == "multi_label_classification"),
        text=TextRecipe(max_length=positions or None, verdicts=labels if infers else None),
        embedding=EmbeddingRecipe(pooling="cls" if model_type.startswith("dinov2") else None),
        sound=SoundRecipe(band_count=config.get("num_mel_bins")),
        boxes=BoxRecipe(box_format=_BOX_FORMATS.get(model_type)),
    )
    return Config(recipe, model_type, has_vocab_size="vocab_size" in config)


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


def read_generation_settings(data: bytes) -> Recipe:
    """Read Whisper's generation_config.json."""
    settings = json.loads(data)
    languages = (settings.get("lang_to_id") or {}) if settings.get("is_multilingual", True) else {}
    tokens = SpeechTokens(
        start=int(settings["decoder_start_token_id"]),
        end=int(settings["eos_token_id"]),
        no_timestamps=int(settings["no_timestamps_token_id"]),
        suppressed=tuple(map(int, settings.get("suppress_tokens") or ())),
        transcribe=int(settings["task_to_id"]["transcribe"]) if languages else None,
        languages={token.strip("<|>"): int(token_id) for token, token_id in languages.items()},
        alignment_heads=tuple((int(layer), int(head)) for layer, head in settings.get("alignment_heads") or ()),
    )
    return Recipe(sound=SoundRecipe(speech=tokens))


def _purpose(architecture: str) -> Purpose | None:
    for ending, tasks in _TASKS_BY_HEAD.items():
        if architecture.endswith(ending):
            return Purpose(f"a {architecture}", tasks)
    return None
