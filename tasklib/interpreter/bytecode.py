"""Compiles the script tag's modules without docstrings or the annotations of functions. It runs inside Pyodide."""

import ast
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
    tree = ast.parse(source, name)
    # Pyodide builds the signatures of its C functions from its own annotations, and from one module's docstrings.
    if not name.startswith(("_pyodide/", "pyodide/")):
        _drop_function_annotations(tree)
    code = compile(tree, name, "exec", optimize=0 if name == "_pyodide/_core_docs.py" else 2)
    return MAGIC_NUMBER + _UNCHECKED_HASH + source_hash(source) + marshal.dumps(code)


def _drop_function_annotations(tree: ast.Module) -> None:
    """Python compiles a function's annotations into a second function, which takes room in the snapshot.

    The annotations in the body of a class stay, because they declare its fields.
    """
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            node.returns = None
