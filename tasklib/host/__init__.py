"""What differs between a browser and CPython, behind three interfaces, chosen once."""

import sys

from tasklib.host.interface import Cache, Host, Network

__all__ = ["IN_BROWSER", "cache", "host", "network"]

IN_BROWSER: bool = sys.platform == "emscripten"

cache: Cache
host: Host
network: Network
if IN_BROWSER:
    from tasklib.host import browser as host
    from tasklib.host.browser import cache, network
else:
    from tasklib.host import native as host
    from tasklib.host.native import cache, network
