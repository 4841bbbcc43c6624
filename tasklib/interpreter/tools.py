"""Fetches the packages that a folder is made from. Each is fetched once, by the npm or pip client."""

import json
import sys
from pathlib import Path
from typing import Any

from tasklib.core.errors import DownloadError
from tasklib.host.interface import verify
from tasklib.host.native import cache, npm

PACKAGE = Path(__file__).resolve().parent.parent
WEB = next(path for path in (PACKAGE / "vendoring/web", PACKAGE.parent / "web") if path.is_dir())
"""The JavaScript sources. A wheel has them inside the package, and a checkout has them beside it."""

PYODIDE = "pyodide@314.0.8"
STANDARD_LIBRARY = "python_stdlib.zip"
NUMPY = "numpy==2.6.0"
FLATBUFFERS = "flatbuffers==26.12.11"
MICROPIP = "micropip==0.11.1"
SCIKIT_IMAGE = "scikit-image==0.26.0"
TERSER = "terser@5.51.4"

_WHEEL_HASHES = {
    NUMPY: "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    FLATBUFFERS: "d66fbef33012bcb895eed8254f91ced8c3d5ef4ed6019ae3fe96195edd53e6b3",
    MICROPIP: "768de165adb8e66906039d8fec4127a57f522dfdf8e6fbff877a4616941ecfd3",
    SCIKIT_IMAGE: "c6624a76c6085218248154cc7e1500e6b488edcd9499004dd0d35040607d7505",
}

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
    path = next(folder.glob("*.whl"))
    try:
        verify(path.name, path.read_bytes(), _WHEEL_HASHES.get(requirement))
    except DownloadError:
        path.unlink()  # The next run fetches it again.
        raise
    return path


def esbuild(*arguments: object) -> None:
    npm.run("npm", "exec", "--yes", "--prefer-offline", "--", _ESBUILD, *arguments)


def terser(script: Path, out: Path) -> None:
    """Minify a script once more. Its shorter and more regular names gzip 3% smaller than esbuild's."""
    flags = ("--compress", "passes=2", "--mangle", "--ecma", "2022", "--output", out)
    npm.run("npm", "exec", "--yes", "--prefer-offline", "--", TERSER, script, *flags)
