"""What `transformers` gives for tiny checkpoints of every family and head, and for real ones."""

import shutil
from functools import cache

import numpy as np
from filelock import FileLock

from tasklib.core.settings import Settings
from tasklib.downloads.load import Load
from tasklib.loading.checkpoints import Checkpoint, read_checkpoint
from tasklib.loading.hub import read_recipe
from tools.harness.downloads import ROOT
from tools.harness.exports import EXPORTS, checkpoint, with_torch

REAL = ("sst2", "squad2", "ner", "minilm", "mpnet", "nli", "xlmr", "vit", "dinov2", "resnet", "detr")
_TEXT_HEADS = ("Model", "ForSequenceClassification", "ForQuestionAnswering", "ForTokenClassification")
TINY = (
    *(family + head for family in ("Bert", "DistilBert", "Roberta", "XLMRoberta", "MPNet") for head in _TEXT_HEADS),
    *(family + head for family in ("ViT", "Dinov2", "ResNet") for head in ("Model", "ForImageClassification")),
    *("BertForMaskedLM", "DetrForObjectDetection", "basic-ResNet", "float16", "bfloat16", "sharded"),
)
_SCRIPT = ROOT / "tests/support/with_torch/checkpoint_logits.py"


@cache
def folder():
    made = EXPORTS / "checkpoints"
    EXPORTS.mkdir(exist_ok=True)
    with FileLock(made.with_suffix(".lock")):
        if not (done := made / "done").exists() or done.stat().st_mtime < _SCRIPT.stat().st_mtime:
            shutil.rmtree(made, ignore_errors=True)
            with_torch("python", _SCRIPT, made, *(f"{name}={checkpoint(name)}" for name in REAL))
            done.touch()
    return made


def cases(name):
    by_number = {}
    for key, values in np.load(folder() / f"{name}.npz").items():
        number, tensor = key.split()
        by_number.setdefault(number, {})[tensor] = values.tolist()
    return list(by_number.values())


async def in_float(source, out):
    load = Load(Settings(), cached=False)
    described = await read_recipe(str(source), load, None)
    out.write_bytes(await read_checkpoint(Checkpoint(str(source), described, in_float=True), load))
    return out
