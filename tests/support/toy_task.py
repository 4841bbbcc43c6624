"""A copy of tasklib with one more task, added just as docs/architecture.md says.

The task has what no built-in one has: two networks, a text and then a picture as its inputs, a memory in streams,
and fields whose names other results use for other things.
"""

import shutil

from tests.support import tiny_models
from tools.harness.downloads import ROOT

TASK_FILE = """
import numpy as np

from tasklib.inputs.pictures import opened_picture
from tasklib.processing.vision.feed import PICTURE_OPTIONS, PictureFeed
from tasklib.results import BoundingBox, CaptionResult, DetectedObject
from tasklib.tasks.pipeline import Pipeline


class Captioner(Pipeline[CaptionResult]):
    INPUTS = {"caption": "text", "image": "picture"}
    PARTS = ("colours", "doubler")
    LOAD_OPTIONS = PICTURE_OPTIONS
    DEFAULTS = {"threshold": 0.5}

    def __init__(self, parts):
        super().__init__(parts)
        self._feed = PictureFeed(self.main, self.recipe)

    def sampling(self, picture):
        return self._feed.sampling(picture)

    async def predict(self, caption, image, *, threshold, frame=0):
        async with opened_picture(image) as picture:
            inputs, _ = self._feed.read(picture)
        [doubled] = await self.parts["doubler"].run(await self.main.run(inputs))
        spot = DetectedObject(caption, threshold, BoundingBox(0, 0, 4, 4))
        return CaptionResult([spot], doubled[0], [frame], len(caption))

    def start_stream(self):
        frames = iter(range(1, 1000))
        return lambda _, *inputs, **options: self.predict(*inputs, **options, frame=next(frames))


PIPELINE = Captioner
"""
RESULT = """
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tasklib.results import DetectedObject, Result
from tasklib.results.marks import Offset
from tasklib.results.shapes import Shape


@dataclass(frozen=True, eq=False)
class CaptionResult(Result):
    spots: list[DetectedObject]
    scores: NDArray[np.float32]
    data: list[int]
    end: Annotated[int, Offset("caption")]

    _SHAPES = (Shape("boxes", "spots"),)
"""
ROW = """

@index(Task.CAPTION)
class Caption:
    class CustomModel:
        ONNX = Entry("A toy")
"""


def write_package(folder):
    for name in ("tasklib", "web"):
        shutil.copytree(ROOT / name, folder / name)
    package = folder / "tasklib"
    (package / "tasks/caption.py").write_text(TASK_FILE)
    (package / "results/caption.py").write_text(RESULT)
    export = "from tasklib.results.caption import CaptionResult\n"
    for name, addition in (("results/__init__.py", export), ("catalog/pictures.py", ROW)):
        (package / name).write_text((package / name).read_text() + addition)
    last_member = '"super-resolution"\n'
    enums = (package / "enums.py").read_text()
    (package / "enums.py").write_text(enums.replace(last_member, f'{last_member}    CAPTION = "caption"\n'))


def write_model(folder):
    folder.mkdir()
    graphs = {
        "colours": "g (float[1, 4, 4, 3] x) => (float[1, 3] y) { y = ReduceMean <axes = [1, 2], keepdims = 0> (x) }",
        "doubler": "g (float[1, 3] x) => (float[1, 3] y) { y = Add (x, x) }",
    }
    for part, graph in graphs.items():
        (folder / f"{part}.onnx").write_bytes(tiny_models.from_text(graph))
