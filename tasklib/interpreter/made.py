"""Sets of files: in folders, in zips, and kept until what they were made from changes."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_STORED, ZipFile, ZipInfo

from tasklib.host.native import cache

Files = Mapping[str, bytes]
"""The content of each file, by its relative path."""

_KEPT_VERSIONS = 3


def made_once(name: str, inputs: Iterable[bytes], make: Callable[[Path], object]) -> Path:
    """Return a folder that `make` has filled, now or earlier from the same inputs."""
    digest = hashlib.sha256()
    for content in inputs:
        digest.update(hashlib.sha256(content).digest())
    shelf = cache.tools() / "compiled" / name
    folder = shelf / digest.hexdigest()[:16]
    if not folder.exists():
        shelf.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=shelf.parent) as scratch:
            work = Path(scratch, "work")
            work.mkdir()
            make(work)
            with suppress(OSError):  # Another process was first.
                work.rename(folder)
    folder.touch()
    by_last_use = sorted(shelf.iterdir(), key=lambda version: version.stat().st_mtime)
    for stale in by_last_use[:-_KEPT_VERSIONS]:
        shutil.rmtree(stale, ignore_errors=True)
    return folder


def names_and_contents(files: Files) -> list[bytes]:
    """Describe some files as the inputs of `made_once`."""
    return ["\n".join(files).encode(), *files.values()]


def read_folder(folder: Path) -> Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_folder(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def unzipped(path: Path) -> dict[str, bytes]:
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def zipped(files: Files, compression: int = ZIP_STORED) -> bytes:
    """The same files give the same bytes."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16  # The upper half is its Unix mode.
            archive.writestr(entry, data, compression)
    return content.getvalue()
