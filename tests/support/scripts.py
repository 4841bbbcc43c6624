"""Running the functions of a test's .js file in a page."""

import re
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(.+)";$', re.MULTILINE)


class Scripts:
    """Each attribute is an export of the .js file beside a Python one, in the form that `Page.run` takes.

    The source is sent with the call, since many pages under test could not import it: they have a strict policy, or
    no server.
    """

    def __init__(self, beside):
        self._path = Path(beside).with_suffix(".js")

    def __getattr__(self, name):
        if name.startswith("_") or f"function {name}(" not in self._path.read_text():
            raise AttributeError(name)
        return f"return {_evaluated(self._path, name)}(JSON.parse(arguments[0]));"


def _evaluated(path, expression):
    """Return JavaScript that runs a module, and has the value of an expression in its scope."""
    source = _IMPORT.sub(lambda it: f"const {it[1]} = {_evaluated(path.parent / it[2], it[1])};", path.read_text())
    return f"(() => {{\n{re.sub('(?m)^export ', '', source)}\nreturn {expression};\n}})()"
