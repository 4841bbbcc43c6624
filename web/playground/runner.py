"""Runs the visitor's code in Pyodide as a script. As in a notebook, it may `await`, and its value is shown."""

import ast
import sys
import traceback
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from pyodide.code import CodeRunner

import tasklib
from tasklib.host import network

FILENAME = "your code"


def use_site(home: str, site: dict[str, Any]) -> None:
    """Take the runtimes and the vendored models from this site, as its script tag does."""
    moved: dict[str, str] = site["moved"]
    elsewhere = network.resolve

    def resolve(url: str) -> tuple[str, str | None]:
        starts = [start for start in moved if url == start or (start.endswith("/") and url.startswith(start))]
        if not starts:
            return elsewhere(url)
        start = max(starts, key=len)
        path = moved[start] + url.removeprefix(start)
        return home + path, site["hashes"].get(path)

    network.resolve = resolve
    tasklib.configure(cdn=urljoin(home, site["packages"]))


class _AwaitInsteadOfRun(ast.NodeTransformer):
    """A browser's event loop is running already, so at the top level `asyncio.run(x)` becomes `await x`."""

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, (ast.FunctionDef, ast.Lambda, ast.ClassDef)):
            return node
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "asyncio.run" and node.args:
            return ast.copy_location(ast.Await(node.args[0]), node)
        return self.generic_visit(node)


async def run(code: str) -> list[bytes]:
    """Return the pictures to show: those that the code saved, and its value if that is one."""
    given = _pictures()
    shown = []
    try:
        runner = CodeRunner(code, filename=FILENAME, flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        _AwaitInsteadOfRun().visit(runner.ast)
        value = await runner.compile().run_async({"__name__": "__main__"})
        if hasattr(value, "_repr_png_"):
            shown.append(value._repr_png_())
        elif value is not None:
            print(repr(value))
    except BaseException as error:
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILENAME]
        print(*(f"Line {frame.lineno}:" for frame in ours[-1:]), *traceback.format_exception_only(error), end="")
    sys.stdout.flush()
    sys.stderr.flush()
    return [content for path, content in _pictures().items() if content != given.get(path)] + shown


def _pictures() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in sorted(Path().iterdir()) if path.suffix in (".png", ".jpg")}
