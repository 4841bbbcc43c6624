"""Packages through the npm client, which knows the mirrors and proxies of a machine that reaches no CDN."""

import shutil
import subprocess
import tarfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tasklib.core.errors import DownloadError


def run(tool: str, *arguments: object) -> None:
    """Run a tool quietly, unless it fails."""
    if not (program := shutil.which(tool)):
        raise DownloadError(f"This needs {tool}, which is not on the path. Install Node.js 20 or newer.")
    done = subprocess.run([program, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        raise DownloadError(f"{Path(tool).name} failed:\n{done.stdout.decode(errors='replace').strip()}")


def unpacked(spec: str, packages: Path) -> Path:
    """Return the folder of `name@version` under `packages`, and fetch it first if it is not there.

    Its dependencies are not fetched, and its install scripts do not run. The folders have jsDelivr's layout.
    """
    folder = packages / spec
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=packages) as scratch:
            run("npm", "pack", spec, "--pack-destination", scratch)
            with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                archive.extractall(scratch, filter="data")
            with suppress(OSError):  # Another process was first.
                Path(scratch, "package").rename(folder)
    return folder


def file(name: str, packages: Path) -> Path:
    """Return the path of a file such as "@scope/package@1.2.3/dist/file.js", and fetch its package if need be."""
    parts = name.split("/")
    spec_length = 2 if name.startswith("@") else 1
    spec = "/".join(parts[:spec_length])
    return unpacked(spec, packages).joinpath(*parts[spec_length:])
