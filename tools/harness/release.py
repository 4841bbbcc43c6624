"""Takes the released tasklib from git, so that tests can check the current one against its names and stored files."""

import os
import subprocess
import sys
import tarfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.harness.downloads import BUILD, ROOT

RELEASE = "edd86f4"


def released_source() -> Path:
    """Return a folder that holds the release's package, and the JavaScript that it builds from."""
    folder = BUILD / f"release-{RELEASE}"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", RELEASE, "tasklib", "web"], cwd=ROOT)
        with TemporaryDirectory(dir=BUILD) as scratch, tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(Path(scratch, "source"), filter="data")
            with suppress(OSError):  # Another process was first.
                Path(scratch, "source").rename(folder)
    return folder


def released_build() -> Path:
    """Return the folder that the release's own `vendor` writes for TFLite, ONNX and BlazeFace."""
    folder = BUILD / f"release-{RELEASE}-dist"
    if not folder.exists():
        with TemporaryDirectory(dir=BUILD) as scratch:
            # It shares our downloads, but not our compiled files, which it would evict.
            tools = Path(scratch, "tools")
            tools.mkdir()
            for shelf in ("npm", "wheels"):
                (tools / shelf).symlink_to(BUILD / "cache/tools" / shelf)
            names = ("TFLite:backend=wasm", "ONNX:backend=wasm", "BlazeFace")
            run_released("-m", "tasklib", "vendor", Path(scratch, "dist"), *names, TASKLIB_CACHE=scratch)
            with suppress(OSError):  # Another process was first.
                Path(scratch, "dist").rename(folder)
    return folder


def run_released(*arguments: object, python: Path = Path(sys.executable), **variables: str) -> str:
    """Run Python with the release in place of the current package, and return what it prints."""
    source = released_source()
    environment = os.environ | variables | {"PYTHONPATH": str(source)}
    return subprocess.check_output([python, *map(str, arguments)], cwd=source, env=environment, text=True)
