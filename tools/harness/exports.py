"""Real weights from the hub, for the tests and benchmarks. Each is made once, and kept under build/."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from tools.harness.downloads import BUILD, ROOT

CHECKPOINTS = {
    "squad": "distilbert/distilbert-base-cased-distilled-squad",
    "sst2": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "resnet": "microsoft/resnet-50",
    "detr": "facebook/detr-resnet-50",
    "ner": "dslim/bert-base-NER",
    "dinov2": "facebook/dinov2-small",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "squad2": "deepset/tinyroberta-squad2",
    "whisper": "openai/whisper-tiny",
    "whisper-base": "openai/whisper-base",
    "mpnet": "sentence-transformers/all-mpnet-base-v2",
    "nli": "cross-encoder/nli-MiniLM2-L6-H768",
    "xlmr": "FacebookAI/xlm-roberta-base",
    "vit": "google/vit-base-patch16-224",
}
WHISPER = "Xenova/whisper-tiny.en"
MINILM = "Xenova/all-MiniLM-L6-v2"
EXPORTS = BUILD / "exports"

# Taken before any test points the hub's name or certificates at loopback.
# A browser runs beside each conversion, and PyTorch's idle threads would otherwise spin on the cores that it needs.
_ENVIRONMENT = {**os.environ, "OMP_WAIT_POLICY": "PASSIVE"}


def with_torch(
    program: str, *arguments: object, check: bool = True, environment: str = "convert"
) -> "subprocess.CompletedProcess[str]":
    """Run a program in PyTorch's own environment. Its TFLite exporter pins much that the tests also use."""
    command = [str(part) for part in (BUILD / f"venv-{environment}/bin" / program, *arguments)]
    done = subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True)
    if check and done.returncode:
        raise RuntimeError(f"{program} failed:\n{done.stderr}")
    return done


def by_exporter(script: str, *arguments: object) -> tuple[Path, Any]:
    """Return the folder that a script of tests/support/with_torch/ writes with other people's exporters, and its JSON.

    These need an older `transformers` than tasklib's own converter, and so have an environment of their own.
    """
    path, folder = ROOT / f"tests/support/with_torch/{script}.py", EXPORTS / script
    printed = folder / "printed.json"
    if not printed.exists() or printed.stat().st_mtime < path.stat().st_mtime:
        folder.mkdir(parents=True, exist_ok=True)
        done = with_torch("python", path, folder, *arguments, environment="exporters")
        printed.write_text(done.stdout.splitlines()[-1])
    return folder, json.loads(printed.read_text())


def minilm() -> Path:
    """Return a folder with the files of the ZeroShot entry."""
    return hub_files(MINILM, "config.json", "tokenizer.json", "tokenizer_config.json", "onnx/model_quantized.onnx")


def whisper() -> Path:
    """Return a folder with the files of the Whisper entry, and those that Transformers.js also reads."""
    settings = ("config", "generation_config", "preprocessor_config", "tokenizer", "tokenizer_config")
    networks = ("onnx/encoder_model_quantized.onnx", "onnx/decoder_model_merged_quantized.onnx")
    return hub_files(WHISPER, *(f"{name}.json" for name in settings), *networks)


@cache
def checkpoint(name: str) -> Path:
    """Return a folder with one of `CHECKPOINTS` as its publisher has it, without any export."""
    script = (
        "import sys, huggingface_hub as hub; print(hub.snapshot_download(sys.argv[1], allow_patterns=sys.argv[2:]))"
    )
    files = (
        "config.json",
        "*_config.json",
        "tokenizer.json",
        "vocab.txt",
        "modules.json",
        "1_Pooling/*",
        "model.safetensors",
    )
    command = [sys.executable, "-c", script, CHECKPOINTS[name], *files]
    return Path(subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True, check=True).stdout.strip())


def hub_files(repository: str, *names: str) -> Path:
    """Download those of a repository's files that are not here yet, and return their folder."""
    folder = EXPORTS / "hub" / repository
    for name in names:
        path = folder / name
        if not path.exists():
            with urlopen(f"https://huggingface.co/{repository}/resolve/main/{name}", timeout=60) as response:
                data = response.read()
            path.parent.mkdir(parents=True, exist_ok=True)
            # Tests run side by side, so the file must appear in one step.
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(data)
            draft.replace(path)
    return folder


def converted(name: str) -> Path:
    """Return the folder that `tasklib convert` writes for one of `CHECKPOINTS`."""
    convert_together([name])
    return EXPORTS / name


def convert_together(names: Iterable[str]) -> None:
    """Convert those that are not here yet in one process, since importing PyTorch is a third of each conversion."""
    commands = [["convert", CHECKPOINTS[name], str(EXPORTS / name)] for name in names if not (EXPORTS / name).exists()]
    if commands:
        with_torch("python", "-c", f"from tasklib.cli import main; raise SystemExit(any(map(main, {commands})))")


def as_tflite(name: str) -> Path:
    """Return one of `CHECKPOINTS` as a .tflite file."""
    path = EXPORTS / f"{name}.tflite"
    if not path.exists():
        EXPORTS.mkdir(exist_ok=True)
        with_torch("python", ROOT / "tests/support/with_torch/export_tflite.py", CHECKPOINTS[name], path)
    return path
