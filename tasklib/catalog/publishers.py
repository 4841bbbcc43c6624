"""The addresses and helpers that the catalog's files share."""

from tasklib.catalog.entry import Variant
from tasklib.loading.sources import Source
from tasklib.runtimes.packages import NpmFile

GOOGLE_STORAGE = "https://storage.googleapis.com"
TFJS_MODELS = f"{GOOGLE_STORAGE}/tfjs-models"
TF_HUB = "https://tfhub.dev"
TASK_LIBRARY = (
    "https://raw.githubusercontent.com/tensorflow/tflite-support/dd3362ea685bb7ab1f7268c81ec567d3b720ae57/"
    "tensorflow_lite_support/cc/test/testdata/task"
)
OWN_MODEL = "A model of your own"


def single_variant(*mirrors: Source | NpmFile) -> list[Variant]:
    """Describe a model that is published in one form only. The mirrors are tried in order."""
    return [Variant(mirrors)]


def mediapipe_variant(path: str, repository: str, commit: str, file: str, sha256: str) -> Variant:
    """Describe a MediaPipe model: at `path` in Google's storage, and else at a commit on Hugging Face."""
    hub = f"https://huggingface.co/litert-community/MediaPipe-{repository}/resolve/{commit}/{file}"
    return Variant([Source(f"{GOOGLE_STORAGE}/mediapipe-models/{path}", sha256), Source(hub, sha256)])


def with_github_copy(source: Source, path: str) -> list[Source]:
    """Add the very same bytes from the repository of TensorFlow's Task Library."""
    return [source, Source(f"{TASK_LIBRARY}/{path}", source.sha256)]


def export(repository: str, commit: str, sha256: str, *, once_at: tuple[str, ...] = ()) -> Source:
    """Describe an int8 ONNX export on the hub. `once_at` are the revisions that earlier releases cached unchecked."""
    earlier = tuple(f"hf:{repository}@{revision}" for revision in once_at)
    return Source(f"hf:{repository}@{commit}", sha256, "onnx/model_quantized.onnx", once_at=earlier)


def checkpoint(repository: str, commit: str, sha256: str) -> list[Variant]:
    """Describe a model that is built from its publisher's own weights."""
    return single_variant(Source(f"hf:{repository}@{commit}", sha256, "model.safetensors"))
