"""Fetches the packages that a folder is made from. Each is fetched once, by the npm or pip client."""

import json
import sys
from pathlib import Path
from typing import Any

from tasklib.host.native import cache, npm

PACKAGE = Path(__file__).resolve().parent.parent
WEB = next(path for path in (PACKAGE / "vendoring/web", PACKAGE.parent / "web") if path.is_dir())
"""The JavaScript sources. A wheel has them inside the package, and a checkout has them beside it."""

PYODIDE = "pyodide@314.0.8"
STANDARD_LIBRARY = "python_stdlib.zip"
NUMPY = "numpy==2.6.0rc1"
"""Pyodide's npm package has no wheels, and this is the only numpy for it that pip can get."""
FLATBUFFERS = "flatbuffers==26.12.11"

_ESBUILD = "esbuild@0.28.2"


def npm_package(spec: str) -> Path:
    return npm.unpacked(spec, cache.tools() / "npm")


def pyodide() -> Path:
    return npm_package(PYODIDE)


def empty_lock() -> dict[str, Any]:
    """Return Pyodide's lock file without its packages."""
    return {"info": json.loads((pyodide() / "pyodide-lock.json").read_bytes())["info"], "packages": {}}


def npm_file(name: str) -> Path:
    return npm.file(name, cache.tools() / "npm")


def wheel(requirement: str, platform: str = "pyemscripten_2026_0_wasm32") -> Path:
    """Return the wheel of `name==version` for Pyodide's Python, whichever Python runs this."""
    folder = cache.tools() / "wheels" / requirement
    if not any(folder.glob("*.whl")):
        target = ("--python-version", "3.14", "--platform", platform, "--only-binary=:all:")
        npm.run(sys.executable, "-m", "pip", "download", "--no-deps", *target, "--dest", folder, requirement)
    return next(folder.glob("*.whl"))


def esbuild(*arguments: object) -> None:
    npm.run("npm", "exec", "--yes", "--prefer-offline", "--", _ESBUILD, *arguments)
