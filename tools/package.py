"""Writes the wheel, the sdist and the npm tarball into build/packages, ready to publish. It publishes nothing."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tasklib.vendoring.folder import write_npm_package
from tools.harness.downloads import BUILD, ROOT


def write_python_packages(out: Path) -> None:
    """The wheel is built from the sdist, so that it shows the sdist to be whole."""
    subprocess.run([sys.executable, "-m", "build", "--outdir", out, ROOT], check=True, stdout=subprocess.DEVNULL)


def write_npm_tarball(out: Path) -> None:
    with TemporaryDirectory() as scratch:
        write_npm_package(Path(scratch))
        for name in ("README.md", "LICENSE"):
            shutil.copy(ROOT / name, scratch)
        subprocess.run(["npm", "pack", "--silent", scratch], cwd=out, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    folder = BUILD / "packages"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    write_python_packages(folder)
    write_npm_tarball(folder)
    for path in sorted(folder.iterdir()):
        print(f"Wrote {path.relative_to(ROOT)} ({path.stat().st_size / 1e6:.1f} MB).")
