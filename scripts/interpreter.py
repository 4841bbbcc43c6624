"""dist/pyodide: Pyodide with numpy, micropip and tasklib, as bytecode. It halves the time to start."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from scripts.downloads import BUILD, ROOT, npm_package, run, wheel

_PYODIDE = "pyodide@314.0.8"
_INTERPRETER = ("pyodide.js", "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
# Pyodide's npm package has no wheels, and this is the only numpy for it that pip can get.
_LIBRARIES = ("numpy==2.6.0rc1", "flatbuffers==26.12.11", "micropip==0.11.1")
_COMPILER = (
    "pyodide-build==0.39.2",
    "packaging==26.4",
    "platformdirs==4.16.0",
    "rich==14.2.0",
    "pygments==2.21.1",
)
_DEPENDS = {"tasklib": ["numpy", "flatbuffers"]}
_NEVER_IMPORTED = re.compile(r"/tests/|^numpy/(f2py|_pyinstaller)/|/include/|/_examples/|\.(pyi|pxd|a)$")


def write_interpreter(folder: Path, our_wheel: Path) -> list[str]:
    """Write the folder, and return the names of the wheels that the script tag installs."""
    pyodide = npm_package(_PYODIDE)
    folder.mkdir(parents=True)
    libraries = _compiled([pyodide / "python_stdlib.zip", *map(wheel, _LIBRARIES)])
    for path in [
        *(pyodide / name for name in _INTERPRETER),
        *libraries.iterdir(),
        *_compiled([our_wheel]).iterdir(),
    ]:
        shutil.copyfile(path, folder / path.name)

    lock = json.loads((pyodide / "pyodide-lock.json").read_text())
    lock["packages"] = {row["name"]: row for row in map(_lock_row, sorted(folder.glob("*.whl")))}
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))
    return [lock["packages"][name]["file_name"] for name in (*_DEPENDS["tasklib"], "tasklib")]


def _compiled(archives: Sequence[Path]) -> Path:
    """A folder of the archives, slimmed and compiled. It is kept for as long as they stay the same."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in [*archives, Path(__file__)])).hexdigest()
    folder = BUILD / "compiled" / archives[0].stem / digest[:16]
    if not folder.exists():
        shutil.rmtree(folder.parent, ignore_errors=True)
        with TemporaryDirectory(dir=BUILD) as scratch:
            for path in archives:
                _copy_slim(path, Path(scratch, path.name))
            run(
                "node",
                ROOT / "scripts/precompile.mjs",
                npm_package(_PYODIDE),
                scratch,
                *map(wheel, _COMPILER),
            )
            shutil.copytree(scratch, folder)
    return folder


def _copy_slim(source: Path, target: Path) -> None:
    with ZipFile(source) as full, ZipFile(target, "w") as slim:
        for name in full.namelist():
            if not _NEVER_IMPORTED.search(name):
                slim.writestr(name, full.read(name))


def _lock_row(path: Path) -> dict[str, object]:
    name, version, *_ = path.name.split("-")
    return {
        "name": name,
        "version": version,
        "file_name": path.name,
        "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
        "imports": [name],
        "depends": _DEPENDS.get(name, []),
        "install_dir": "site",
        "package_type": "package",
    }
