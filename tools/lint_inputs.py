"""Writes the generated files that the JavaScript imports, for its type check."""

import json

from tasklib.vendoring.manifest import manifest
from tasklib.vendoring.typings import typings
from tools.harness.downloads import BUILD

if __name__ == "__main__":
    folder = BUILD / "generated"
    folder.mkdir(exist_ok=True)
    for name, part in manifest({}, {}, {}, cdn=False).items():
        (folder / f"{name}.json").write_text(json.dumps(part))
    (folder / "tasklib.d.mts").write_text(typings())
