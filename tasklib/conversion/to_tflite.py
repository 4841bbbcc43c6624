"""Writes the model that tasklib builds from a checkpoint, with the settings that it needs. It takes no PyTorch."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from tasklib.architectures import TASKS
from tasklib.architectures.config import Config
from tasklib.conversion.destination import check_vacant, deliver
from tasklib.core.enums import Task
from tasklib.core.errors import DownloadError, blaming
from tasklib.core.locations import is_url, within
from tasklib.core.settings import current_settings
from tasklib.downloads.load import Load
from tasklib.formats import sentence_transformers
from tasklib.formats.model_file import parsing
from tasklib.host.interface import OnProgress
from tasklib.loading import hub
from tasklib.loading.checkpoints import Checkpoint, read_checkpoint
from tasklib.loading.sources import Source

_SETTINGS = ("config.json", "preprocessor_config.json", "tokenizer_config.json", "tokenizer.json", "modules.json")


async def convert(name: str, out: Path, *, int8: bool, on_progress: OnProgress | None = None) -> Task:
    """Write the folder `out`, and return a task that it is for.

    Args:
        name: A folder, its URL, or a repository on the hub, optionally with `@revision`.
        out: It must be empty or absent.
        int8: Whether to quantise the families that gain from it.
        on_progress: It is told of the downloads.

    Raises:
        InputError: `out` is not an empty folder.
        DownloadError: The checkpoint cannot be fetched.
        ModelError: tasklib cannot build it.
    """
    check_vacant(out)
    load = Load(current_settings(), {"on_progress": on_progress}, cached=False)
    is_repository = re.fullmatch(r"\w[\w.-]*/[\w.@/-]+", name) and not (is_url(name) or Path(name).exists())  # noqa: ASYNC240
    folder = Source(f"hf:{name}" if is_repository else name).address(load.settings)
    with blaming(name):
        settings = bytes(await load.read(within(folder, "config.json")))
        with parsing("config.json"):
            config = Config(settings, None)
        described = await hub.read_recipe(folder, load, task := TASKS.get(config.head, [None])[0])
        model = await read_checkpoint(Checkpoint(folder, described, needs_tokenizer=True, in_float=not int8), load)
    if model is None or task is None:
        raise DownloadError(f"{name} has no model.safetensors. Pickled .bin weights are never read.", status=404)
    with TemporaryDirectory() as scratch:
        for path, content in ({"model.tflite": bytes(model)} | await _settings(folder, load)).items():
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_bytes(content)  # noqa: ASYNC240
        deliver(Path(scratch), out)
    return task


async def _settings(folder: str, load: Load) -> dict[str, bytes]:
    async def read(*names: str) -> dict[str, bytes]:
        return {name: bytes(data) for name in names if (data := await load.read_if_there(within(folder, name)))}

    files = await read(*_SETTINGS, *sentence_transformers.READERS)
    if "tokenizer.json" not in files:
        files |= await read("vocab.txt")
    if "modules.json" in files and (pooling := sentence_transformers.read_modules(files["modules.json"]).pooling_file):
        files |= await read(pooling)
    return files
