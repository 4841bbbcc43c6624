"""Writes the packs that the script tag's Python starts from. tasklib/interpreter/packs.js reads them.

A pack is one line of JSON with each file's name and size, followed by the files. It is gzipped as a whole, which a
browser undoes far faster than Python unzips. Its name does not end in .gz, since some servers would undo it themselves,
and its hash would no longer hold.
"""

import gzip
import json
import shutil
from pathlib import Path

from tasklib.core.enums import Task
from tasklib.interpreter import modules
from tasklib.interpreter.made import Files, made_once, zipped
from tasklib.interpreter.snapshot import take_snapshot
from tasklib.tasks import pipeline_class

SNAPSHOT = "pyodide/tasks-snapshot.pack"
"""Python's memory once it has imported numpy and tasklib, and the modules that are not in that memory."""
MODULES = "pyodide/tasks-packages.pack"
"""The modules for an ordinary start, which is made only if the snapshot fails."""
NUMPY = "pyodide/tasks-numpy.pack"
"""numpy's compiled library, which both kinds of start need."""

_MODULES_FOR = {
    "picture": ("tasklib/processing/vision/",),
    "text": ("tasklib/processing/text/",),
    "sound": (
        "tasklib/processing/audio/",
        "tasklib/api/listening.",
        "tasklib/host/channels.",
        "tasklib/inputs/sounds.",
        "tasklib/inputs/resampler.",
        "tasklib/host/browser/sound.",
    ),
    "checkpoint": (
        "tasklib/architectures/",
        "tasklib/downloads/pouring.",
        "tasklib/formats/safetensors.",
        "tasklib/formats/tflite_writing.",
        "tasklib/loading/checkpoints.",
    ),
}
"""The modules that only tasks with one kind of input use, and those that only a checkpoint needs."""


def packs_of(task: Task) -> list[str]:
    """Return the packs that a task needs beside Python's own: one for each kind of input that it takes."""
    also = ["text"] if pipeline_class(task).WRITES_TEXT else []
    return [_pack_for(kind) for kind in (*_kinds_of(task), *also)]


def write_packs(folder: Path) -> None:
    standard_library = modules.standard_library()
    packages = {**modules.libraries(), **modules.tasklib_itself()}
    snapshot = take_snapshot(zipped(standard_library), packages)
    core = dict(packages)
    [library] = [name for name in packages if name.endswith(".so")]
    _write(folder / NUMPY, _installed({library: packages[library]}))
    core[library] = b""  # Python only needs to see that it exists, since it is linked before Python starts.
    for kind, paths in _MODULES_FOR.items():
        tasks = [f"tasklib/tasks/{task.name.lower()}." for task in Task if _kinds_of(task)[0] == kind]
        own = {name: core.pop(name) for name in snapshot.lacking(packages) if name.startswith((*paths, *tasks))}
        _write(folder / _pack_for(kind), _installed(own))
    _write(folder / MODULES, _python(standard_library, core))
    _write(folder / SNAPSHOT, {**snapshot.files, **_python(*map(snapshot.lacking, (standard_library, core)))})


def _kinds_of(task: Task) -> list[str]:
    return sorted(set(pipeline_class(task).INPUTS.values()))


def _pack_for(kind: str) -> str:
    return f"pyodide/tasks-{kind}.pack"


def _python(standard_library: Files, packages: Files) -> Files:
    """Pyodide takes the standard library as a zip. This one is not compressed, since its pack is."""
    return {"stdlib.zip": zipped(standard_library), **_installed(packages)}


def _installed(packages: Files) -> Files:
    return {f"site-packages/{name}": content for name, content in packages.items()}


def _write(path: Path, files: Files) -> None:
    sizes = json.dumps({name: len(content) for name, content in files.items()})
    pack = b"".join([sizes.encode(), b"\n", *files.values()])

    def compress_into(folder: Path) -> None:
        (folder / path.name).write_bytes(gzip.compress(pack, mtime=0))

    shutil.copyfile(made_once(path.stem, [pack], compress_into) / path.name, path)
