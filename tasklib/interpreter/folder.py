"""Writes what the script tag starts Python from: Pyodide's own files, and our packs."""

import shutil
from pathlib import Path

from tasklib.core.settings import JSDELIVR
from tasklib.interpreter import packs, tools

_INTERPRETER = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
PYODIDE_FILES = [f"{tools.PYODIDE}/{name}" for name in _INTERPRETER]


def write_interpreter(folder: Path, *, cdn: bool) -> None:
    (folder / "pyodide").mkdir()
    packs.write_packs(folder)
    if not cdn:
        for name in _INTERPRETER:
            shutil.copyfile(tools.pyodide() / name, folder / "pyodide" / name)


def interpreter_files(*, cdn: bool) -> list[str]:
    """Return the addresses of Pyodide's loader, its glue and its wasm."""
    if cdn:
        return [JSDELIVR + name for name in PYODIDE_FILES]
    return [f"pyodide/{name}" for name in _INTERPRETER]
