"""The folder that a conversion writes. It is filled only once all else has worked."""

import shutil
from pathlib import Path

from tasklib.core.errors import InputError


def check_vacant(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder. Choose another, or remove it.")


def deliver(folder: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        shutil.move(path, out)
