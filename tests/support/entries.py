"""The real weights that the tests have for each built-in model. tests/browser/test_entries.py runs every row on both
hosts, and the list of models in the manual says what it finds here.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import tasklib
from tasklib.core.settings import Settings
from tasklib.runtimes.packages import NpmFile
from tests.support import goldens
from tests.support.catalog import address_of
from tools.harness.exports import CHECKPOINTS, checkpoint, converted, minilm, whisper
from tools.harness.loopback import DATA


@dataclass(frozen=True)
class Run:
    entry: tasklib.Entry
    files: Callable | None = None
    """It returns the file or folder that is served at the entry's address. A model from npm needs none."""
    choice: dict = field(default_factory=dict)
    other_copy: str = ""
    """What the files are, if they do not pass for the published ones."""
    mirror: int = 0
    is_heavy: bool = False

    @property
    def source(self):
        return self.entry._variant(self.choice, False).sources(Settings())[self.mirror]

    @property
    def weights(self):
        """Only a hash that `load` checks shows that they are the entry's own."""
        is_verified = not self.other_copy and (self.source.sha256 or not self.files)
        variant = "".join(f", `{name}` {value}" for name, value in self.choice.items())
        is_first_copy = self.source.sha256 == self.entry._variant(self.choice, False).sources(Settings())[0].sha256
        own = "its own weights" if is_first_copy else "the weights at a later mirror"
        return (own if is_verified else self.other_copy or "a copy that has no hash") + variant

    def serve(self, publishers):
        """Return the options with which it then loads."""
        if not self.files:
            return {}
        address, path = self.source.address(Settings()).removeprefix("https://").partition("?")[0], self.files()
        publishers.routes[address.removesuffix("model.json")] = path
        if not self.other_copy:
            return self.choice
        [network] = path.glob("onnx/*.onnx")
        publishers.routes[address + self.source.file] = network
        return {"sha256": hashlib.sha256(network.read_bytes()).hexdigest()}


def _shared(name):
    return partial(DATA.joinpath, name)


def _own_export(entry, name):
    return Run(entry, partial(converted, name), other_copy="our own export of its checkpoint", is_heavy=True)


def _built(entry):
    [name] = [name for name, repository in CHECKPOINTS.items() if f"/{repository}/" in address_of(entry)]
    return Run(entry, partial(checkpoint, name), is_heavy=True)


_BUILT_IN = [entry for entry in tasklib.list_models() if entry._variants]
RUNS = [
    *(Run(entry) for entry in _BUILT_IN if isinstance(entry._variants[0].mirrors[0], NpmFile)),
    *(_built(entry) for entry in _BUILT_IN if entry._is_built),
    Run(tasklib.NLClassification.ZeroShot.ONNX, minilm),
    Run(tasklib.TextEmbedding.MiniLM.ONNX, minilm),
    Run(tasklib.SpeechRecognition.Whisper.ONNX, whisper),
    # These four come from their mirror on GitHub, after Google's storage has failed.
    Run(tasklib.ObjectDetection.CocoSsd.TFLite, _shared(goldens.SSD), mirror=1),
    Run(tasklib.ImageSegmentation.Deeplab.TFLite, _shared(goldens.DEEPLAB), mirror=1),
    Run(tasklib.ImageClassification.MobileNet.TFLite, _shared(goldens.MOBILENET), {"alpha": 0.25}, mirror=-1),
    Run(tasklib.AudioClassification.YAMNet.TFLite, _shared("models/yamnet.tflite"), mirror=-1),
    Run(tasklib.ImageClassification.MobileNet.TFJS, _shared("tfjs/mobilenet_v1_025_layers"), {"alpha": 0.25}),
    Run(tasklib.ImageSegmentation.Deeplab.TFJS, _shared("tfjs/deeplab_pascal"), {"base": "pascal"}),
    _own_export(tasklib.SentimentDetection.DistilBert.ONNX, "sst2"),
    _own_export(tasklib.QuestionAndAnswer.DistilBert.ONNX, "squad"),
    _own_export(tasklib.EntityRecognition.BertNER.ONNX, "ner"),
    _own_export(tasklib.ImageEmbedding.DinoV2.ONNX, "dinov2"),
]
