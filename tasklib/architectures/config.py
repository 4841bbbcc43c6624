"""A checkpoint's config.json, as the families read it."""

import json
from typing import Any, Literal, TypeVar

from tasklib.core.errors import ModelError
from tasklib.core.geometry import Size

T = TypeVar("T", int, float)
Head = Literal[
    "text encoder",
    "text classifier",
    "answerer",
    "token classifier",
    "picture encoder",
    "picture classifier",
    "detector",
    "other",
]

_HEADS: dict[str, Head] = {
    "ForSequenceClassification": "text classifier",
    "ForQuestionAnswering": "answerer",
    "ForTokenClassification": "token classifier",
    "ForImageClassification": "picture classifier",
    "ForObjectDetection": "detector",
}
_WITHOUT_HEAD = ("Model", "ForMaskedLM", "ForPreTraining")
_ALWAYS_APPLIED: dict[str, object] = {
    "add_cross_attention": False,
    "auto_map": None,  # The checkpoint has code of its own.
    "is_decoder": False,
    "pruned_heads": {},
    "quantization_config": None,
}


class Config:
    """`picture_size` is that which its preprocessor gives, if it has one."""

    def __init__(self, text: bytes, picture_size: Size | None) -> None:
        self._settings: dict[str, Any] = json.loads(text)
        self.picture_size = picture_size
        self.model_type = str(self._settings.get("model_type"))
        self.architecture = str((self._settings.get("architectures") or [f"{self.model_type} Model"])[0])
        encoder: Head = "text encoder" if "vocab_size" in self._settings else "picture encoder"
        heads = _HEADS | dict.fromkeys(_WITHOUT_HEAD, encoder)
        self.head: Head = next((head for end, head in heads.items() if self.architecture.endswith(end)), "other")

    def number(self, name: str, usual: T) -> T:
        value = self._settings.get(name, usual)
        if type(value) not in (int, type(usual)) or not 0 < value < 2**31:
            raise self._refusal(name)
        found: T = value
        return found

    def choice(self, name: str, usual: Any, *others: Any) -> Any:
        """Return a setting, or refuse it by name if it has none of these values."""
        value = self._settings.get(name)
        if value is not None and value not in (usual, *others):
            raise self._refusal(name)
        return usual if value is None else value

    def activation(self, name: str, usual: str = "gelu") -> str:
        return str(self.choice(name, usual, "gelu", "gelu_new", "gelu_fast", "gelu_pytorch_tanh", "relu"))

    def within(self, name: str) -> "Config | None":
        return Config(json.dumps(self._settings[name]).encode(), None) if self._settings.get(name) else None

    def check_common(self) -> None:
        for name, value in _ALWAYS_APPLIED.items():
            self.choice(name, value)

    def _refusal(self, name: str) -> ModelError:
        value = json.dumps(self._settings[name])[:60]
        return ModelError(
            f"its config.json sets {name} {value}, which tasklib does not apply. Export it with: tasklib convert."
        )
