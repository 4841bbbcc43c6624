"""Loads a checkpoint with `transformers`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers
from transformers.utils import cached_file

from tasklib.core.enums import Task
from tasklib.core.errors import DownloadError, ModelError, blaming, listed
from tasklib.formats import sentence_transformers
from tasklib.formats.vocabulary import read_vocab
from tasklib.processing.text.reader import tokenizer_of

_HEADS = {
    "ForQuestionAnswering": Task.QUESTION_AND_ANSWER,
    "ForSequenceClassification": Task.NL_CLASSIFICATION,
    "ForImageClassification": Task.IMAGE_CLASSIFICATION,
    "ForObjectDetection": Task.OBJECT_DETECTION,
    "ForTokenClassification": Task.ENTITY_RECOGNITION,
    "WhisperForConditionalGeneration": Task.SPEECH_RECOGNITION,
}
_TEXT_TASKS = (Task.QUESTION_AND_ANSWER, Task.NL_CLASSIFICATION, Task.ENTITY_RECOGNITION, Task.TEXT_EMBEDDING)
_TIMM_TO_TRANSFORMERS = {
    r"\.model\.conv1\.": ".model.embedder.embedder.convolution.",
    r"\.model\.bn1\.": ".model.embedder.embedder.normalization.",
    r"\.model\.layer1\.": ".model.encoder.stages.0.layers.",
    r"\.model\.layer2\.": ".model.encoder.stages.1.layers.",
    r"\.model\.layer3\.": ".model.encoder.stages.2.layers.",
    r"\.model\.layer4\.": ".model.encoder.stages.3.layers.",
    r"\.conv1\.": ".layer.0.convolution.",
    r"\.conv2\.": ".layer.1.convolution.",
    r"\.conv3\.": ".layer.2.convolution.",
    r"\.bn1\.": ".layer.0.normalization.",
    r"\.bn2\.": ".layer.1.normalization.",
    r"\.bn3\.": ".layer.2.normalization.",
    r"\.downsample\.0\.": ".shortcut.convolution.",
    r"\.downsample\.1\.": ".shortcut.normalization.",
}
_RESNET_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}


@dataclass(frozen=True)
class Checkpoint:
    task: Task
    model: Any
    processor: Any
    """Its tokenizer, or what prepares its pictures or sounds."""
    pooling_files: Mapping[str, bytes]
    """Those of `sentence-transformers`, by their paths."""

    @property
    def reads_text(self) -> bool:
        return self.task in _TEXT_TASKS

    def save_settings(self, folder: Path) -> None:
        self.model.config.save_pretrained(folder)
        self.processor.save_pretrained(folder)
        if self.task is Task.SPEECH_RECOGNITION:
            self.model.generation_config.save_pretrained(folder)
        for name, content in self.pooling_files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)


def load_checkpoint(reference: str) -> Checkpoint:
    """Load a local folder, or a repository that is written as `owner/name`, with an optional `hf:` and `@revision`."""
    if Path(reference).exists():
        name, revision = reference, ""
    else:
        name, _, revision = reference.removeprefix("hf:").partition("@")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        with blaming(name):
            return _load(name, revision=revision or "main", trust_remote_code=False)
    except OSError as error:
        raise DownloadError(f"Could not get {reference}: {str(error).strip()}") from error
    except (ValueError, ImportError) as error:
        raise ModelError(f"transformers cannot load {reference}: {str(error).strip()}") from error


def _load(name: str, **hub_options: object) -> Checkpoint:
    config = transformers.AutoConfig.from_pretrained(name, **hub_options)
    kind = config.architectures[0] if config.architectures else "nameless model"
    head = next((suffix for suffix in _HEADS if kind.endswith(suffix)), "")
    is_text_model = hasattr(config, "vocab_size")
    pooling_files = _pooling_files(name, hub_options["revision"]) if is_text_model and not head else {}
    if head:
        task = _HEADS[head]
    elif pooling_files:
        task = Task.TEXT_EMBEDDING
    elif hasattr(config, "num_channels") and kind.endswith("Model"):
        task = Task.IMAGE_EMBEDDING
    else:
        raise ModelError(
            f"it is a {kind}. What converts are the models {listed(_HEADS, 'or')}, picture encoders, "
            "and text encoders that have the files of sentence-transformers."
        )
    if task in _TEXT_TASKS:
        processor = transformers.AutoTokenizer.from_pretrained(name, **hub_options)
        _check_has_words(processor)
        # This raises for a tokenizer that tasklib lacks, before the slow export begins.
        tokenizer_of(read_vocab(processor.backend_tokenizer.to_str().encode()))
    elif task is Task.SPEECH_RECOGNITION:
        processor = transformers.WhisperProcessor.from_pretrained(name, **hub_options)
        _check_has_words(processor.tokenizer)
        head = "ForSpeechSeq2Seq"
    else:
        processor = transformers.AutoImageProcessor.from_pretrained(name, backend="pil", **hub_options)
    model, report = getattr(transformers, f"AutoModel{head}").from_pretrained(
        name,
        key_mapping=_replace_timm_backbone(config),
        config=config,
        dtype="float32",
        attn_implementation="eager",
        output_loading_info=True,
        **hub_options,
    )
    # A sentence encoder's own pooler is never used, so many checkpoints leave it out.
    if missing := [key for key in report["missing_keys"] if not (pooling_files and key.startswith("pooler."))]:
        raise ModelError(f"it lacks {len(missing)} of its weights, such as {min(missing)}.")
    return Checkpoint(task, model.eval(), processor, pooling_files)


def _check_has_words(tokenizer: Any) -> None:
    """Where a checkpoint has no tokenizer's files, `transformers` makes one that knows only its special tokens."""
    if len(tokenizer) <= len(set(tokenizer.all_special_ids) | set(tokenizer.added_tokens_decoder)) + 1:
        raise ModelError("it has no tokenizer. Put its files into the folder, as tokenizer.save_pretrained does.")


def _pooling_files(name: str, revision: object) -> dict[str, bytes]:
    """Fetch the files of `sentence-transformers`, if the checkpoint has them."""

    def read(file: str) -> dict[str, bytes]:
        path = cached_file(name, file, revision=revision, _raise_exceptions_for_missing_entries=False)
        return {file: Path(path).read_bytes()} if path else {}

    found = read("modules.json")
    if found:
        modules = sentence_transformers.read_modules(found["modules.json"])
        if modules.unapplied or not modules.pooling_file:
            raise ModelError(f"it has {listed(modules.unapplied or ['no pooling'])}, which tasklib cannot follow.")
        for file in (modules.pooling_file, *sentence_transformers.READERS):
            found |= read(file)
    return found


def _replace_timm_backbone(config: Any) -> dict[str, str] | None:
    """Change DETR's config from timm's ResNet to the same network in transformers, so that timm is not needed.

    It returns how to rename the weights, or None if it left the config as it was.
    """
    backbone_config = getattr(config, "backbone_config", None)
    depths = _RESNET_DEPTHS.get(getattr(backbone_config, "backbone", ""))
    if not depths or getattr(config, "dilation", False):
        return None
    config.backbone_config = transformers.ResNetConfig(depths=depths, out_features=["stage4"])
    return _TIMM_TO_TRANSFORMERS
