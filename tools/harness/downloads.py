"""What the tests and benchmarks download: npm packages, their folders, and the files of a first visit."""

from pathlib import Path

from tasklib.host.native.npm import unpacked

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
DIST = ROOT / "dist"
NPM = BUILD / "cache/tools/npm"
"""Whole packages, in jsDelivr's layout. The build keeps its own here too."""

_FIRST_FILES = (
    "tasklib.js",
    "python.mjs",
    "pyodide/pyodide*.????????.mjs",
    "pyodide/*.wasm",
    "pyodide/tasks-snapshot.pack",
    "pyodide/tasks-numpy.pack",
    "pyodide/tasks-picture.pack",
    "npm/@litertjs/*/dist/index.????????.mjs",
    "npm/@litertjs/*/wasm/litert_wasm_internal.????????.mjs",
    "npm/@litertjs/*/wasm/litert_wasm_internal.wasm",
)


def npm_package(spec: str) -> Path:
    return unpacked(spec, NPM)


def first_visit_files(folder: Path) -> list[Path]:
    """Return the files of a build that a page needs to run a TFLite model on a picture. The model is not one."""
    return [path for pattern in _FIRST_FILES for path in folder.glob(pattern)]
