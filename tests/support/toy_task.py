"""A copy of tasklib with one more task, added just as docs/architecture.md says.

The task has what no built-in one has: two networks, a text and then a picture as its inputs, a memory in streams,
and fields whose names other results use for other things.
"""

import shutil

from tests.support import tiny_models
from tests.support.programs import PROGRAMS
from tools.harness.downloads import ROOT

TASK_FILE = (PROGRAMS / "caption_task.py").read_text()
RESULT = (PROGRAMS / "caption_result.py").read_text()
ROW = (PROGRAMS / "caption_row.py").read_text()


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
    enums = (package / "core/enums.py").read_text()
    (package / "core/enums.py").write_text(enums.replace(last_member, f'{last_member}    CAPTION = "caption"\n'))


def write_model(folder):
    folder.mkdir()
    graphs = {
        "colours": "g (float[1, 4, 4, 3] x) => (float[1, 3] y) { y = ReduceMean <axes = [1, 2], keepdims = 0> (x) }",
        "doubler": "g (float[1, 3] x) => (float[1, 3] y) { y = Add (x, x) }",
    }
    for part, graph in graphs.items():
        (folder / f"{part}.onnx").write_bytes(tiny_models.from_text(graph))
