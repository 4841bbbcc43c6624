"""Writes a Pyodide for other uses than the script tag's, with micropip and the wheels of numpy and tasklib."""

import hashlib
import json
import re
import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED

from tasklib.interpreter import tools
from tasklib.interpreter.folder import published_scripts
from tasklib.interpreter.made import unzipped, zipped
from tasklib.interpreter.modules import as_bytecode
from tasklib.interpreter.wheel import write_wheel

_DEPENDS = {"tasklib": ["numpy", "flatbuffers"]}
_NEVER_IMPORTED = re.compile(
    r"/tests/|^numpy/(f2py|_pyinstaller)/|/include/|/_examples/|\.(pyi|pxd|a)$"
    r"|^tasklib/(vendoring/|interpreter/|conversion/|checking/|cli/|.*native)"
)


def write_distribution(folder: Path) -> None:
    """Write tasklib's wheel in the folder, and complete its `pyodide/`, where all is compiled to bytecode."""
    home = folder / "pyodide"
    libraries = [tools.wheel(requirement) for requirement in (tools.NUMPY, tools.FLATBUFFERS, tools.MICROPIP)]
    for archive in (*libraries, tools.pyodide() / tools.STANDARD_LIBRARY, write_wheel(folder)):
        _write_compiled(archive, home)
    for path in (tools.pyodide() / "pyodide.js", *published_scripts().values()):
        shutil.copyfile(path, home / path.name)
    rows = [_lock_row(path) for path in sorted(home.glob("*.whl"))]
    lock = tools.empty_lock() | {"packages": {row["name"]: row for row in rows}}
    (home / "pyodide-lock.json").write_text(json.dumps(lock))


def _write_compiled(archive: Path, home: Path) -> None:
    """Write it as bytecode, and without its unused files. A wheel's name then says which Python it is for."""
    files = {name: content for name, content in unzipped(archive).items() if not _NEVER_IMPORTED.search(name)}
    compiled = as_bytecode(archive.stem, files, docstrings=True)
    (home / re.sub(r"-(py2\.)?py3-", "-cp314-", archive.name)).write_bytes(zipped(compiled, ZIP_DEFLATED))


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
