"""The addresses and helpers that the catalog's files share."""

from tasklib.catalog.entry import Variant
from tasklib.loading.sources import Source
from tasklib.runtimes.packages import NpmFile

GOOGLE_STORAGE = "https://storage.googleapis.com"
TFJS_MODELS = f"{GOOGLE_STORAGE}/tfjs-models"
TF_HUB = "https://tfhub.dev"
OWN_MODEL = "A model of your own"


def single_variant(*mirrors: Source | NpmFile) -> list[Variant]:
    """Describe a model that is published in one form only. The mirrors are tried in order."""
    return [Variant(mirrors)]


def mediapipe_variant(path: str, repository: str, commit: str, file: str, sha256: str) -> Variant:
    """Describe a MediaPipe model: at `path` in Google's storage, and else at a commit on Hugging Face."""
    hub = f"https://huggingface.co/litert-community/MediaPipe-{repository}/resolve/{commit}/{file}"
    return Variant([Source(f"{GOOGLE_STORAGE}/mediapipe-models/{path}", sha256), Source(hub, sha256)])
