"""The hash of every npm file that tasklib uses. `python -m tools.pin` writes them."""

import json
import re
from functools import cache
from pathlib import Path

PINS = Path(__file__).with_name("pins.json")

_NPM_FILE = re.compile(
    r"""/(
        (?:@[\w-]+/)?  # the scope, if there is one
        [\w-]+         # the package
        @\d[\w.]*      # its version
        /[\w./-]+      # the file
    )$""",
    re.VERBOSE,
)
_LONGEST_NAME = 300
"""Only this much of a location's end is searched, since a data URL can be megabytes long."""


@cache
def pins() -> dict[str, str]:
    """Return the SHA-256 of each file, by the name that `pinned_name` gives."""
    return dict(json.loads(PINS.read_text("utf-8")))


def pinned_name(location: str) -> str | None:
    """Return a pinned file's name, such as "@scope/package@1.2.3/dist/file.js", on whichever host or disk it lies."""
    match = _NPM_FILE.search(location[-_LONGEST_NAME:].replace("\\", "/"))
    return match[1] if match and match[1] in pins() else None


def pinned_hash(location: str) -> str | None:
    name = pinned_name(location)
    return pins()[name] if name else None
