"""Writes the playground, and what it must know of the options, the catalog and the site that it is on."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tasklib
from tasklib import Entry, Task
from tasklib.core.settings import Settings
from tasklib.interpreter.tools import esbuild
from tasklib.options import LOAD_OPTIONS, Option, kinds
from tasklib.results.marks import camel_case
from tasklib.tasks import pipeline_class

_CONTROLS = {
    kinds.FRACTION: "fraction",
    kinds.COUNT: "count",
    kinds.SWITCH: "switch",
    kinds.PER_CHANNEL: "numbers",
    kinds.SIZE: "numbers",
    kinds.NAMES: "names",
    kinds.LABELS: "names",
}
"""How the page reads what is set for each kind of option. Any other is a choice, or plain text."""


def write_playground(folder: Path, source: Path, python: Mapping[str, Any]) -> None:
    """`source` is web/playground where its imports can be followed, and `python` is that part of the manifest."""
    home = folder / "playground"
    shutil.copytree(source, home, ignore=shutil.ignore_patterns("index.html", "microphone.js", "__pycache__"))
    shutil.copyfile(source / "index.html", folder / "index.html")
    esbuild(str(source / "microphone.js"), "--bundle", "--format=esm", f"--outdir={home}")
    (home / "catalog.json").write_text(json.dumps(catalog()))
    (home / "site.json").write_text(json.dumps(_site(python)))


def catalog() -> dict[str, Any]:
    return {
        "options": {camel_case(name): _option(option) for name, option in LOAD_OPTIONS.items()},
        "tasks": {task.name: _task(task) for task in Task},
        "entries": {entry.name: _entry(entry) for entry in tasklib.list_models() if entry._variants},
    }


def _option(option: Option) -> dict[str, Any]:
    if option.kind.typescript.startswith('"'):
        return {"kind": "choice", "meaning": option.meaning, "choices": option.kind.placeholder.split("|")}
    return {"kind": _CONTROLS.get(option.kind, "text"), "meaning": option.meaning}


def _task(task: Task) -> dict[str, Any]:
    pipeline = pipeline_class(task)
    return {"load": list(map(camel_case, pipeline.LOAD_OPTIONS)), "predict": _respelled(pipeline.DEFAULTS)}


def _entry(entry: Entry[Any]) -> dict[str, Any]:
    first, settings = entry._variants[0], Settings()
    variants = {name: list(dict.fromkeys(it.choice[name] for it in entry._variants)) for name in first.choice}
    return {
        "megabytes": entry.megabytes,
        "address": first.sources(settings)[0].address(settings),
        "defaults": _respelled((entry._recipe | first.recipe).defaults),
        "variants": _respelled(variants),
    }


def _site(python: Mapping[str, Any]) -> dict[str, Any]:
    """Where the visitor's own Python finds what the script tag's does."""
    *_, wasm = python["interpreter"]
    hashes = {path: digest for path, digest in python["hashes"].items() if path.startswith("models/")}
    return {"wasm": wasm, "packages": python["packages"], "moved": python["moved"], "hashes": hashes}


def _respelled(values: Mapping[str, Any]) -> dict[str, Any]:
    return {camel_case(name): value for name, value in values.items()}
