"""Writes the playground."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tasklib


def write_playground(folder: Path, source: Path, python: Mapping[str, Any]) -> None:
    shutil.copytree(source, folder / "playground", ignore=shutil.ignore_patterns("index.html"))
    shutil.copyfile(source / "index.html", folder / "index.html")
    sizes = {entry.name: entry.megabytes for entry in tasklib.list_models() if entry.megabytes}
    (folder / "playground/sizes.json").write_text(json.dumps(sizes))
