"""The Python modules behind the script tag: only those that tasks use, as bytecode."""

import re
from pathlib import Path

from tasklib.host.native import npm
from tasklib.interpreter import tools
from tasklib.interpreter.made import Files, made_once, names_and_contents, read_folder, unzipped, write_folder
from tasklib.interpreter.unused import without_unused

_ONLY_ON_CPYTHON = re.compile(r"vendoring/|interpreter/|conversion/|checking/|cli/|.*native|__main__|sync/|public")


def standard_library() -> Files:
    return as_bytecode("standard-library", without_unused(unzipped(tools.pyodide() / tools.STANDARD_LIBRARY)))


def libraries() -> Files:
    """Return numpy and flatbuffers."""
    files = unzipped(tools.wheel(tools.NUMPY)) | unzipped(tools.wheel(tools.FLATBUFFERS))
    return as_bytecode("libraries", without_unused(files))


def tasklib_itself() -> Files:
    """Return its Python and its data. Its JavaScript is bundled into python.mjs."""
    files = {
        f"tasklib/{name}": content
        for name, content in read_folder(tools.PACKAGE).items()
        if name.endswith((".py", ".json")) and not _ONLY_ON_CPYTHON.match(name)
    }
    return as_bytecode("tasklib", files)


def as_bytecode(name: str, files: Files, *, docstrings: bool = False) -> Files:
    script = Path(__file__).with_name("bytecode.mjs")
    compiler, optimize = Path(__file__).with_name("bytecode.py"), 0 if docstrings else 2

    def compile_into(folder: Path) -> None:
        write_folder(folder, files)
        npm.run("node", script, tools.pyodide(), folder, optimize)

    inputs = [
        f"{tools.PYODIDE} {optimize}".encode(),
        script.read_bytes(),
        compiler.read_bytes(),
        *names_and_contents(files),
    ]
    return read_folder(made_once(f"{name}-bytecode", inputs, compile_into))
