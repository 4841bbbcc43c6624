"""Packages for the build and the tests, fetched once through the npm and pip clients."""

import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
NPM = BUILD / "npm"
"""Whole packages, in jsDelivr's layout."""


def run(*command: object) -> None:
    """Run a tool quietly, unless it fails."""
    done = subprocess.run(list(map(str, command)), cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout.decode(errors='replace')}")


def npm_package(spec: str) -> Path:
    """The folder of `name@version`, without its dependencies or install scripts."""
    folder = NPM / spec
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=BUILD) as scratch:
            run("npm", "pack", spec, "--pack-destination", scratch)
            with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                archive.extractall(scratch, filter="data")
            Path(scratch, "package").rename(folder)
    return folder


def wheel(requirement: str, platform: str = "pyemscripten_2026_0_wasm32") -> Path:
    """The wheel of `name==version` for Pyodide's Python, whatever Python runs the build."""
    folder = BUILD / "wheels" / requirement
    if not any(folder.glob("*.whl")):
        target = ("--python-version", "3.14", "--platform", platform, "--only-binary=:all:")
        run(sys.executable, "-m", "pip", "download", "--no-deps", *target, "--dest", folder, requirement)
    return next(folder.glob("*.whl"))
