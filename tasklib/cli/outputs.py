"""Where the files that `tasklib run` writes go."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path


def targets(arguments: argparse.Namespace, flag: str, inputs: Sequence[str | Path]) -> Sequence[Path | None]:
    """Return a file for each input, numbered if there are several, or None for each if the flag is not given."""
    path: Path | None = getattr(arguments, flag)
    if path is None:
        return [None] * len(inputs)
    numbered = [path.with_stem(f"{path.stem}-{number}") for number in range(1, len(inputs) + 1)]
    paths = numbered if len(inputs) > 1 else [path]
    check_writable(arguments, flag, paths, inputs)
    return paths


def check_writable(
    arguments: argparse.Namespace, flag: str, paths: Sequence[Path], inputs: Sequence[str | Path]
) -> None:
    """Nothing is written over an input, under any of its names."""
    if not all(path.parent.is_dir() for path in paths):
        arguments.usage_error(f"--{flag} takes a name in a folder that exists")
    taken = {_identity(file) for file in inputs}
    if clashes := [path for path in paths if _identity(path) in taken]:
        arguments.usage_error(f"--{flag} would overwrite the input {clashes[0]}. Choose another name or folder")


def _identity(file: str | Path) -> object:
    """The same for every link to a file, and every spelling of its path."""
    try:
        status = Path(file).expanduser().stat()
    except (OSError, ValueError):
        return os.path.realpath(str(file).replace("\0", ""))
    return status.st_dev, status.st_ino
