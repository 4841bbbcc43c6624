"""Writes the hashes of the npm files that tasklib uses. Run it after changing a package's version."""

import hashlib
import json

from tasklib.downloads.pins import PINS
from tasklib.interpreter.folder import PINNED_WASM
from tasklib.interpreter.tools import npm_file
from tasklib.vendoring.selection import everything

if __name__ == "__main__":
    names = sorted({*everything().packages, PINNED_WASM})
    hashes = {name: hashlib.sha256(npm_file(name).read_bytes()).hexdigest() for name in names}
    PINS.write_text(json.dumps(hashes, indent=2) + "\n")
