"""Moves a finished folder into place. It moves all of it or nothing, and never overwrites a file of the user's."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tasklib.core.errors import InputError, listed

HASHES = "hashes.json"
"""Lists the files that tasklib wrote, each with its sha256."""


def hashes_of(folder: Path) -> dict[str, str]:
    """Return the sha256 of each file in a folder, by its relative path."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): _sha256(path) for path in paths}


def written_before(out: Path) -> set[str]:
    """Return the files in `out` that tasklib wrote and nobody has changed since. Refuse a folder of someone else's."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return set()
    try:
        recorded = dict(json.loads((out / HASHES).read_bytes())["sha256"])
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(f"{out} is neither empty nor a folder that tasklib wrote. Choose another.") from None
    unchanged = {HASHES}
    for name, sha256 in recorded.items():
        path = out / name
        is_inside = path.resolve().is_relative_to(out.resolve())
        if is_inside and path.is_file() and _sha256(path) == sha256:
            unchanged.add(name)
    return unchanged


def deliver(folder: Path, out: Path) -> None:
    """Replace what tasklib wrote in `out` with what `folder` holds."""
    (folder / HASHES).write_text(json.dumps({"format": 1, "sha256": hashes_of(folder)}, indent=1))
    new = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    old = written_before(out)
    _check_vacant(out, folder, set(new) - old)

    out.mkdir(parents=True, exist_ok=True)
    # Copying is what can fail halfway, so it ends before anything is replaced. What follows is only renaming.
    with TemporaryDirectory(dir=out, prefix=".tasklib-") as scratch, ExitStack() as undo:
        incoming, outgoing = Path(scratch, "new"), Path(scratch, "old")
        shutil.copytree(folder, incoming, copy_function=shutil.copyfile)
        for name in sorted({*old, *new}):
            if (out / name).exists():
                _move(out / name, outgoing / name, undo)
            if name in new:
                _move(incoming / name, out / name, undo)
        undo.pop_all()  # Every move succeeded, so none is undone.
    _remove_empty_folders(out, old)


def _check_vacant(out: Path, folder: Path, names: Iterable[str]) -> None:
    """Raise `InputError` if writing any of `names` would destroy something in `out`."""

    def is_taken(name: str) -> bool:
        path = out / name
        if path.is_file():
            return path.read_bytes() != (folder / name).read_bytes()
        return path.exists() or path.is_symlink()

    if taken := sorted(filter(is_taken, names)):
        raise InputError(
            f"{out} holds {listed(taken[:5])}, which tasklib did not write, or which changed since. "
            "Nothing was written. Move what you want to keep, and delete the rest."
        )


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
    undo.callback(target.rename, source)


def _remove_empty_folders(out: Path, names: Iterable[str]) -> None:
    for name in names:
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # It is not empty.
                (out / parent).rmdir()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
