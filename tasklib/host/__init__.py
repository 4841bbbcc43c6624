"""What differs between a browser and CPython, behind one interface, chosen once."""

import sys

from tasklib.host.interface import Host

IN_BROWSER: bool = sys.platform == "emscripten"

host: Host
if IN_BROWSER:
    from tasklib.host import browser

    host = browser
else:
    from tasklib.host import native

    host = native
