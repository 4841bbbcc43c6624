"""Writes the scripts of Pyodide and of the runtimes as a page runs them: adapted, minified and named by their hash."""

import hashlib
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tasklib.host.native import npm
from tasklib.interpreter import tools
from tasklib.interpreter.folder import published_scripts
from tasklib.interpreter.made import Files, made_once, names_and_contents, read_folder, write_folder
from tasklib.runtimes.packages import runtime_scripts

_ADAPTER = (
    "vendoring/adapt.mjs",
    "interpreter/adapting.js",
    "runtimes/browser/adapting.js",
    "host/browser/adapting.js",
    "host/browser/errors.js",
)


def write_adapted(folder: Path, packages: Collection[str]) -> dict[str, str]:
    """Adapt Pyodide's scripts, and those among the folder's npm files. Return each new path by the original's."""
    paths = published_scripts() | {
        f"npm/{name}": folder / "npm" / name for name in sorted(runtime_scripts()) if name in packages
    }
    renamed = {}
    for name, content in _adapted({name: path.read_bytes() for name, path in paths.items()}).items():
        # Under a new name, a new script cannot be mistaken for one that a browser or a service worker has kept.
        renamed[name] = str(PurePosixPath(name).with_suffix(f".{hashlib.sha256(content).hexdigest()[:8]}.mjs"))
        (folder / renamed[name]).write_bytes(content)
    return renamed


def _adapted(scripts: Files) -> Files:
    adapter = {name: (tools.PACKAGE / name).read_bytes() for name in _ADAPTER}

    def adapt_into(folder: Path) -> None:
        with TemporaryDirectory() as scratch:
            work = Path(scratch)
            write_folder(work, {**adapter, **scripts, "package.json": b'{"type": "module"}'})
            npm.run("node", work / _ADAPTER[0], work, *scripts)
            flags = ("--minify", "--format=esm", "--target=es2022", f"--outbase={work}", f"--outdir={folder}")
            tools.esbuild(*(work / name for name in scripts), *flags)

    inputs = [Path(__file__).read_bytes(), *names_and_contents({**adapter, **scripts})]
    made = read_folder(made_once("scripts", inputs, adapt_into))
    return {name: made[str(PurePosixPath(name).with_suffix(".js"))] for name in scripts}
