"""Compiles the script tag's modules without docstrings. It runs inside Pyodide."""

import marshal
from importlib.util import MAGIC_NUMBER, source_hash
from pathlib import Path

_UNCHECKED_HASH = (1).to_bytes(4, "little")
"""The flags of a .pyc that is not compared with its source (PEP 552)."""


def replace_sources(folder: str) -> None:
    """Replace each .py file in a folder with a .pyc."""
    for path in sorted(Path(folder).rglob("*.py")):
        path.with_suffix(".pyc").write_bytes(_compiled(path.relative_to(folder).as_posix(), path.read_bytes()))
        path.unlink()


def _compiled(name: str, source: bytes) -> bytes:
    # Pyodide builds the signatures of its C functions from one module's docstrings.
    code = compile(source, name, "exec", optimize=0 if name == "_pyodide/_core_docs.py" else 2)
    return MAGIC_NUMBER + _UNCHECKED_HASH + source_hash(source) + marshal.dumps(code)
