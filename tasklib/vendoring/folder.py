"""`tasklib vendor`: a static folder that holds what a page needs, and works under any path."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from zipfile import ZipFile

from tasklib.errors import InputError
from tasklib.formats.reading import Source
from tasklib.host.interface import Fetch, verify
from tasklib.host.pins import pins
from tasklib.vendoring import tools
from tasklib.vendoring.interpreter import write_interpreter
from tasklib.vendoring.manifest import manifest
from tasklib.vendoring.scripts import write_scripts
from tasklib.vendoring.selection import Selection, everything, published_files, select

HASHES = "hashes.json"

_SAMPLES = {
    "astronaut.png": "Eileen Collins, by NASA. Public domain.",
    "chelsea.png": "Chelsea the cat, by Stefan van der Walt. CC0.",
    "coffee.png": "A cup of coffee, by Rachel Michetti. CC0.",
}


async def vendor(out: Path, names: Sequence[str], fetch: Fetch, *, cdn: bool = False, playground: bool = False) -> None:
    """With no names: every runtime, and the built-in models that come from npm."""
    previous = _written_before(out)
    selection = select(names) if names else everything()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        moved = await _write_models(folder, selection, fetch)
        for name in () if cdn else selection.packages:
            _write(folder / "npm" / name, verify(name, tools.npm_file(name).read_bytes(), pins()[name]))
        boot = write_interpreter(folder, cdn=cdn, complete=not names and not cdn)
        fetched = {n: h for n, h in _hashes(folder).items() if n in boot or n.startswith(("npm/", "models/"))}
        write_scripts(folder, manifest(boot, moved, fetched, cdn=cdn), playground=playground)
        if playground:
            _write_samples(folder / "samples")
        _write(folder / HASHES, json.dumps({"format": 1, "sha256": _hashes(folder)}, indent=1).encode())
        _replace(out, previous, folder)


def _replace(out: Path, previous: Sequence[str], folder: Path) -> None:
    """Only now is `out` touched, and of what it holds only the files that an earlier run wrote."""
    for name in previous:
        (out / name).unlink(missing_ok=True)
    shutil.copytree(folder, out, copy_function=shutil.copyfile, dirs_exist_ok=True)
    out.chmod(out.stat().st_mode | 0o055)  # The scratch folder's own mode would shut a web server out.


def _written_before(out: Path) -> list[str]:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return []
    try:
        names = list(json.loads((out / HASHES).read_bytes())["sha256"])
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(f"{out} is neither empty nor a folder that tasklib wrote. Choose another.") from None
    return [name for name in names if (out / name).resolve().is_relative_to(out.resolve())]


async def _write_models(folder: Path, selection: Selection, fetch: Fetch) -> dict[str, str]:
    """Returns where each URL now leads. One that ends in a slash stands for all that is under it."""
    moved: dict[str, str] = {}
    for variant in selection.variants:
        for url, data in (await published_files(variant, fetch)).items():
            _write(folder / moved.setdefault(url, _local(url)), data)
        for mirror in variant.mirrors:
            if isinstance(mirror, Source) and mirror.file:
                moved[mirror.address] = _local(mirror.address)
    return moved


def _local(url: str) -> str:
    parts = urlsplit(url)
    return f"models/{parts.hostname}{parts.path}"


def _write_samples(folder: Path) -> None:
    with ZipFile(tools.wheel("scikit-image==0.26.0", platform="manylinux_2_28_x86_64")) as archive:
        for name in _SAMPLES:
            _write(folder / name, archive.read(f"skimage/data/{name}"))
    credit = "".join(f"{name}: {credit} From scikit-image.\n" for name, credit in _SAMPLES.items())
    _write(folder / "CREDITS.txt", credit.encode())


def _hashes(folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
