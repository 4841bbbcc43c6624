"""Compiles modules to bytecode. It runs inside Pyodide."""

import marshal
from importlib.util import MAGIC_NUMBER, source_hash
from pathlib import Path

_UNCHECKED_HASH = (1).to_bytes(4, "little")
"""The flags of a .pyc that is not compared with its source (PEP 552)."""


def replace_sources(folder: str, optimize: int) -> None:
    """Replace each .py file in a folder with a .pyc."""
    for path in sorted(Path(folder).rglob("*.py")):
        name, source = path.relative_to(folder).as_posix(), path.read_bytes()
        # Pyodide builds the signatures of its C functions from one module's docstrings.
        code = compile(source, name, "exec", optimize=0 if name == "_pyodide/_core_docs.py" else optimize)
        path.with_suffix(".pyc").write_bytes(MAGIC_NUMBER + _UNCHECKED_HASH + source_hash(source) + marshal.dumps(code))
        path.unlink()
