"""Writes a Pyodide for other uses than the script tag's, with micropip and the wheels of numpy and tasklib."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile

from tasklib.host.native import npm
from tasklib.interpreter import tools
from tasklib.interpreter.folder import published_scripts
from tasklib.interpreter.made import made_once
from tasklib.interpreter.wheel import write_wheel

_COMPILER = ("pyodide-build==0.39.2", "packaging==26.4", "platformdirs==4.16.0", "rich==14.2.0", "pygments==2.21.1")
_DEPENDS = {"tasklib": ["numpy", "flatbuffers"]}
_NEVER_IMPORTED = re.compile(
    r"/tests/|^numpy/(f2py|_pyinstaller)/|/include/|/_examples/|\.(pyi|pxd|a)$"
    r"|^tasklib/(vendoring/|interpreter/|conversion/|checking/|cli/|.*native)"
)


def write_distribution(folder: Path) -> None:
    """Write tasklib's wheel in the folder, and complete its `pyodide/`, where all is compiled to bytecode."""
    home = folder / "pyodide"
    libraries = [tools.wheel(requirement) for requirement in (tools.NUMPY, tools.FLATBUFFERS, tools.MICROPIP)]
    compiled = [*_compiled([*libraries, tools.pyodide() / tools.STANDARD_LIBRARY]), *_compiled([write_wheel(folder)])]
    for path in (tools.pyodide() / "pyodide.js", *published_scripts().values(), *compiled):
        shutil.copyfile(path, home / path.name)
    rows = [_lock_row(path) for path in sorted(home.glob("*.whl"))]
    lock = tools.empty_lock() | {"packages": {row["name"]: row for row in rows}}
    (home / "pyodide-lock.json").write_text(json.dumps(lock))


def _compiled(archives: Sequence[Path]) -> list[Path]:
    """Return the archives, compiled and without their unused files."""

    def compile_into(folder: Path) -> None:
        for path in archives:
            _copy_slim(path, folder / path.name)
        compiler = Path(__file__).with_name("precompile.mjs")
        npm.run("node", compiler, tools.pyodide(), folder, *map(tools.wheel, _COMPILER))

    inputs = [_NEVER_IMPORTED.pattern.encode(), *(path.read_bytes() for path in archives)]
    return list(made_once(archives[0].stem, inputs, compile_into).iterdir())


def _copy_slim(source: Path, target: Path) -> None:
    with ZipFile(source) as full, ZipFile(target, "w") as slim:
        for name in full.namelist():
            if not _NEVER_IMPORTED.search(name):
                slim.writestr(name, full.read(name))


def _lock_row(path: Path) -> dict[str, object]:
    """Describe a wheel as Pyodide's lock file does."""
    stem, version, *_ = path.name.split("-")
    name = "tasklib" if stem == "tasklib_ml" else stem  # A page loads it by the name that it imports.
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
