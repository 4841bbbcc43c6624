"""Writes what the script tag starts Python from: Pyodide's own files, and our packs."""

import shutil
from pathlib import Path

from tasklib.core.settings import JSDELIVR
from tasklib.interpreter import packs, tools

SCRIPTS = ("pyodide/pyodide.mjs", "pyodide/pyodide.asm.mjs")
"""Pyodide's loader and its glue. A folder holds them adapted, wherever its wasm is."""
_WASM = "pyodide.asm.wasm"
PINNED_WASM = f"{tools.PYODIDE}/{_WASM}"


def write_interpreter(folder: Path, *, cdn: bool) -> None:
    (folder / "pyodide").mkdir()
    packs.write_packs(folder)
    if not cdn:
        shutil.copyfile(tools.pyodide() / _WASM, folder / wasm_address(cdn=False))


def published_scripts() -> dict[str, Path]:
    """Return where each of the `SCRIPTS` lies in Pyodide's package."""
    return {name: tools.pyodide() / Path(name).name for name in SCRIPTS}


def wasm_address(*, cdn: bool) -> str:
    return JSDELIVR + PINNED_WASM if cdn else f"pyodide/{_WASM}"
