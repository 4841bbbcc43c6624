"""Compiles the script tag's modules without docstrings. It runs inside Pyodide."""

import py_compile
from pathlib import Path


def replace_sources(folder: str) -> None:
    """Replace each .py file in a folder with a .pyc."""
    for source in sorted(Path(folder).rglob("*.py")):
        name = source.relative_to(folder).as_posix()
        py_compile.compile(
            str(source),
            str(source.with_suffix(".pyc")),
            name,
            doraise=True,
            # Pyodide builds the signatures of its C functions from this module's docstrings.
            optimize=0 if name == "_pyodide/_core_docs.py" else 2,
            invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
        )
        source.unlink()
