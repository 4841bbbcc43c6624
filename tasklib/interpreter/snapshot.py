"""Takes a snapshot of Python's memory with numpy and tasklib imported, which restores faster than they import."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tasklib.host.native import npm
from tasklib.interpreter import tools
from tasklib.interpreter.made import Files, made_once, names_and_contents, read_folder, write_folder


@dataclass(frozen=True)
class Snapshot:
    files: Files
    """What tasklib/interpreter/snapshot.js restores it from."""
    imported: frozenset[str]
    """The files of the modules that are in it."""

    def lacking(self, modules: Files) -> Files:
        """Return the files that Python may still need to read."""
        return {name: content for name, content in modules.items() if name not in self.imported}


def take_snapshot(standard_library: bytes, packages: Files) -> Snapshot:
    """Start Pyodide under Node from a zip of the standard library and some packages, and save its memory."""
    script = Path(__file__).with_name("snapshot.mjs")
    state = Path(__file__).with_name("snapshot_state.py")
    linking = Path(__file__).with_name("linking.js")

    def save_into(folder: Path) -> None:
        with TemporaryDirectory() as scratch:
            # Outside a package, Node takes only a .mjs file for a module.
            write_folder(Path(scratch), {"stdlib.zip": standard_library, "linking.mjs": linking.read_bytes()})
            write_folder(Path(scratch, "site-packages"), packages)
            npm.run("node", script, tools.pyodide(), scratch, folder)

    recipe = [tools.PYODIDE.encode(), *(path.read_bytes() for path in (script, state, linking))]
    files = dict(
        read_folder(made_once("snapshot", [*recipe, standard_library, *names_and_contents(packages)], save_into))
    )
    imported = json.loads(files.pop("imported.json"))
    return Snapshot(files, frozenset(imported))
